"""Stages that search the CNN family and build HMO, as in Yamins et al."""
