"""Sizes past which input is refused at once. Each is well above any published use."""

from rsa_utils.errors import InputError

MAX_STIMULI = 2_000
MAX_SUBJECTS = 1_000
MAX_LAYERS = 1_000
MAX_COMPONENTS = 1_000
MAX_BOOTSTRAPS = 100_000
MAX_FOLDS = 10_000
MAX_RDM_CELLS = 500_000_000  # RDMs x stimuli x stimuli in one stack: 4 GB


def check_limit(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` if that is more than `limit`."""
    if count > limit:
        raise InputError(f"{count:,} {what} is more than the limit of {limit:,}.")


def check_component_rdms(stimuli: int, components: int) -> None:
    """Refuse a layer whose component RDMs would be too large to fit."""
    check_limit(stimuli**2 * components, MAX_RDM_CELLS, "cells in a layer's component RDMs")
