"""Convolutional networks with random filters: the family that Yamins et al. searched."""
