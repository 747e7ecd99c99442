"""Stages that predict and decode recorded sites, as in Yamins et al."""
