"""Representational similarity analysis and encoding models, as used by the book."""
