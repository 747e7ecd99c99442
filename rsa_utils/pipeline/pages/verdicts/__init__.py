"""The claims of Storrs et al., each with the rule that judges it.

Each function takes the scores of one recipe, so that every claim is judged under both. On
substitute data, rules ask about direction and significance, never about size.
"""
