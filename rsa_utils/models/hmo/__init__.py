"""Hierarchical modular optimisation (HMO): a mixture of networks, chosen by boosting."""
