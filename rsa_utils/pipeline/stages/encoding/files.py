"""Stages that predict a file of responses from a file of features, as `rsa-book encode` does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from rsa_utils import encoding, limits
from rsa_utils.data.readers import split_variable
from rsa_utils.data.recording_files import read_responses
from rsa_utils.encoding.predictivity import MIN_TEST_IMAGES
from rsa_utils.encoding.splits import check_splits
from rsa_utils.errors import InputError
from rsa_utils.labels import Rows, align, are_row_numbers
from rsa_utils.pipeline.encode_files import read_features, read_groups, read_splits
from rsa_utils.pipeline.progress import paragraph
from rsa_utils.pipeline.stage import Stage, file_inputs
from rsa_utils.responses import as_trials

GRAM_COPIES = 2.5  # images x images matrices that are alive at once


@dataclass(frozen=True)
class EncodingJob:
    """Checked input: a stage for each split, the sites' reliability, and what to tell the user."""

    stages: list[Stage]
    reliability: np.ndarray
    notes: list[str] = field(default_factory=list)

    def scores(self, results: Sequence[xr.Dataset]) -> xr.Dataset:
        """``r`` (split, site) and ``reliability`` (site), from the results of `stages`."""
        return xr.concat(results, "split").assign(reliability=("site", self.reliability))


def plan_encoding(
    features: str,
    responses: str,
    regression: encoding.Regression,
    repeats: int = 10,
    seed: int = 0,
    groups: str | None = None,
    splits: Path | None = None,
) -> EncodingJob:
    """Read and check the files, each ``FILE`` or ``FILE:VARIABLE``, and draw or replay splits."""
    patterns = read_features(features)
    recorded, _ = read_responses(responses, patterns.rows)
    if recorded.stimuli:  # whose labels may tell the features' axes in turn
        patterns = read_features(features, recorded.stimuli)
    sides = (f"the features ({patterns.reading})", f"the responses ({recorded.reading})")
    match = align(patterns.rows, recorded.rows, sides, skip_row_numbers=True)
    readings = [
        paragraph(features, patterns.reading),
        paragraph(responses, f"{recorded.reading}\nMatched to the features {match.how}."),
    ]
    units, trials = patterns.values, as_trials(recorded.values.swapaxes(0, 1))
    limits.check_memory(GRAM_COPIES * 8 * len(units) ** 2, f"Fitting {len(units):,} images")
    if match.order != sorted(match.order):
        units = units[match.order]
    together, notes = _copies(units)
    if groups:
        images = recorded.rows
        if patterns.stimuli and (not recorded.stimuli or are_row_numbers(recorded.stimuli)):
            images = [patterns.stimuli[row] for row in match.order]
        given = read_groups(groups, len(units), images)
        placed = align(given.rows, images, (groups, "the responses"), skip_row_numbers=True)
        readings.append(paragraph(groups, f"{given.reading}, matched {placed.how}."))
        together = encoding.merge_groups(given.values[placed.order], together)
    if splits:
        held_out = read_splits(splits, len(units))
        if any(np.isin(together[test], together[~test]).any() for test in held_out):
            if groups:
                raise InputError(
                    f"{splits} puts images of one group, or copies of one image, on both sides of "
                    "a split. Hold groups out whole, or leave out --splits."
                )
            notes = [f"Warning: {splits} separates copies of an image, which inflates the scores."]
    else:
        held_out = encoding.held_out_splits(len(units), repeats, seed, groups=together)
    regression.check(held_out)
    check_splits(held_out, len(units), MIN_TEST_IMAGES)

    path, variable = split_variable(features)
    place = f"{path.absolute()}/" if path.is_dir() else str(path.absolute())
    source = f"{place}:{variable}" if variable else place
    gram = Stage(
        "feature_gram",
        f"Gram matrix of {len(units):,} images x {units[0].size:,} units",
        partial(_gram, source, recorded.rows, match.order),
        {"features": file_inputs(features), "order": match.order, "reading": patterns.reading},
        scores=False,
    )
    settings = {
        "responses": file_inputs(responses),
        "regression": vars(regression),
        "groups": together.tolist(),
    }
    means = np.nanmean(trials, axis=2)
    stages = [
        Stage(
            "encoded_split",
            f"Fit {len(means)} sites on split {index + 1}",
            partial(_fit, means, test, regression, together),
            {**settings, "test": np.flatnonzero(test).tolist()},
            needs=[gram],
            scores=False,
        )
        for index, test in enumerate(held_out)
    ]
    return EncodingJob(stages, encoding.split_half_reliability(trials, seed), readings + notes)


def _copies(units: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Groups of images with identical features, and a note on them."""
    groups = encoding.copy_groups(units)
    distinct, copies = groups.max() + 1, (np.bincount(groups)[groups] > 1).sum()
    if distinct == 1:
        raise InputError("The features are the same for every image, so they can predict nothing.")
    if not copies:
        return groups, []
    # A code has about one column for each label, and several images share each label.
    few_labels = distinct - 1 <= units[0].size <= 2 * distinct <= len(units)
    if few_labels and all(np.isin(row, (0, 1)).all() for row in units):
        note = (
            "The features are a code of labels, so images that share one are not taken as copies."
        )
        return np.arange(len(units)), [note]
    return groups, [f"{copies} images have an exact copy. Copies stay on one side of every split."]


def _gram(features: str, known: Rows, order: list[int]) -> xr.Dataset:
    gram = encoding.gram_matrix(read_features(features, known).values)
    return xr.Dataset({"gram": (("row", "column"), gram[np.ix_(order, order)])})


def _fit(
    means: np.ndarray,
    test: np.ndarray,
    regression: encoding.Regression,
    groups: np.ndarray,
    gram: xr.Dataset,
) -> xr.Dataset:
    matrix = gram["gram"].values
    return encoding.neural_predictivity(matrix, means, test[None], regression, groups=groups)[["r"]]
