"""Predicting neurons from models, and decoding labels from either (Yamins et al. 2014)."""

from rsa_utils.encoding.decoding import (
    accuracy_by_examples,
    accuracy_by_sites,
    decode,
    population_gram,
)
from rsa_utils.encoding.population import (
    generalisation_splits,
    model_rdm,
    population_ceiling,
    population_rdm,
    population_similarity,
    rdm_similarity,
)
from rsa_utils.encoding.predictivity import (
    area_predictivity,
    explained_variance,
    neural_predictivity,
)
from rsa_utils.encoding.read_out import ReadOut, fit_read_out
from rsa_utils.encoding.regression import Regression
from rsa_utils.encoding.reliability import spearman_brown, split_half_reliability
from rsa_utils.encoding.splits import copy_groups, held_out_splits, merge_groups
from rsa_utils.encoding.svm import svm_decisions
from rsa_utils.geometry import gram_matrix

__all__ = [
    "ReadOut",
    "Regression",
    "accuracy_by_examples",
    "accuracy_by_sites",
    "area_predictivity",
    "copy_groups",
    "decode",
    "explained_variance",
    "fit_read_out",
    "generalisation_splits",
    "gram_matrix",
    "held_out_splits",
    "merge_groups",
    "model_rdm",
    "neural_predictivity",
    "population_ceiling",
    "population_gram",
    "population_rdm",
    "population_similarity",
    "rdm_similarity",
    "spearman_brown",
    "split_half_reliability",
    "svm_decisions",
]
