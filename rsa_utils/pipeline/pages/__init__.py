"""What notebooks call: the study, sentences, figures, tables, and claims with their verdicts."""
