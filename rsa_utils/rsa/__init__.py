"""Representational similarity analysis: arrays in, labelled results out."""
