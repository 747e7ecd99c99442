"""Stages that compare models with brain RDMs, as in Storrs et al."""
