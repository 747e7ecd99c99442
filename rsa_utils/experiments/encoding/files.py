"""Stages that predict a file of responses from files of features, as `rsa-book encode` does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

import numpy as np
import xarray as xr

from rsa_utils import encoding, limits
from rsa_utils.data.readers.patterns import Patterns
from rsa_utils.data.recording_files import read_responses
from rsa_utils.encoding.predictivity import MIN_TEST_IMAGES
from rsa_utils.encoding.splits import check_splits
from rsa_utils.errors import InputError, naming
from rsa_utils.experiments.encoding.feature_files import FeatureFile, read_groups, read_splits
from rsa_utils.labels import Rows, align, are_row_numbers, count_of, repeated
from rsa_utils.pipeline.progress import paragraph
from rsa_utils.pipeline.stage import Stage, file_inputs
from rsa_utils.responses import as_trials

GRAM_COPIES = {"pls": 3, "ridge": 4}  # images x images matrices that are alive at once


@dataclass(frozen=True)
class EncodingJob:
    """Checked input: a stage for each model, its scores' labels, and what to tell the user."""

    stages: dict[str, Stage]
    labels: dict[str, Sequence[str] | np.ndarray]
    notes: list[str]

    def scores(self, results: Sequence[xr.Dataset]) -> dict[str, xr.Dataset]:
        """Each model's `neural_predictivity`, from the results of `stages`."""
        labelled = (result.assign_coords(self.labels) for result in results)
        return dict(zip(self.stages, labelled, strict=True))


def plan_encoding(
    features: Sequence[FeatureFile],
    responses: str,
    regression: encoding.Regression,
    repeats: int = 10,
    seed: int = 0,
    groups: str | None = None,
    splits: Path | None = None,
) -> EncodingJob:
    """Read and check the files, each ``FILE`` or ``FILE:VARIABLE``, and draw or replay splits."""
    for name in repeated([file.name for file in features]):
        raise InputError(f"Several files of features are called {name!r}. Rename one.")
    recorded, sites = read_responses(responses, features[0].read().rows)
    images, notes = recorded.rows, [paragraph(responses, recorded.reading)]
    count, grams, copies = count_of(images), {}, []
    for file in features:
        patterns = file.read(images)
        sides = f"the features ({patterns.reading})", f"the responses ({recorded.reading})"
        match = align(patterns.rows, images, sides, skip_row_numbers=True)
        grams[file.name] = _gram_stage(file, patterns, images, match.order)
        with naming(file.source):
            together, note = _copies(patterns.values)
        copies.append(together[match.order])
        notes.append(paragraph(file.source, f"{patterns.reading}\nMatched {match.how}. {note}"))
        # The first labels that are seen name the images, for every later file too.
        if patterns.stimuli and (isinstance(images, int) or are_row_numbers(images)):
            images = tuple(patterns.stimuli[row] for row in match.order)
    trials = as_trials(recorded.values.swapaxes(0, 1), sites)
    limits.check_memory(GRAM_COPIES[regression.method] * 8 * count**2, f"Fitting {count:,} images")

    together = reduce(encoding.merge_groups, copies)
    if groups:
        given = read_groups(groups, count, images)
        placed = align(given.rows, images, (groups, "the responses"), skip_row_numbers=True)
        notes.append(paragraph(groups, f"{given.reading}, matched {placed.how}."))
        together = encoding.merge_groups(given.values[placed.order], together)
    if splits:
        held_out = read_splits(splits, count)
        if any(np.isin(together[test], together[~test]).any() for test in held_out):
            if groups:
                raise InputError(
                    f"{splits} puts images of one group, or copies of one image, on both sides of "
                    "a split. Hold groups out whole, or leave out --splits."
                )
            notes.append(f"Warning: {splits} separates copies of an image, which inflates scores.")
    else:
        held_out = encoding.held_out_splits(count, repeats, seed, groups=together)
    regression.check(held_out)
    check_splits(held_out, count, MIN_TEST_IMAGES)

    settings = {
        "responses": file_inputs(responses) | {"reading": recorded.reading},
        "regression": regression.settings,
        "groups": together.tolist(),
        "test": [np.flatnonzero(test).tolist() for test in held_out],
        "seed": seed,
    }
    means, reliability = np.nanmean(trials, axis=2), encoding.split_half_reliability(trials, seed)
    fit = partial(_fit, means, reliability, held_out, regression, together)
    stages = {
        name: Stage(
            "encoded", f"{name} predicts {len(means)} sites", fit, settings, 1, [gram], ships=False
        )
        for name, gram in grams.items()
    }
    names = np.arange(count) if isinstance(images, int) else list(images)
    return EncodingJob(
        stages, {"site": list(sites) if sites else np.arange(len(means)), "image": names}, notes
    )


def _gram_stage(file: FeatureFile, patterns: Patterns, known: Rows, order: list[int]) -> Stage:
    return Stage(
        "feature_gram",
        f"Gram matrix of {len(order):,} images x {patterns.values[0].size:,} units",
        partial(_gram, file.absolute(), known, order),
        file.settings | {"order": order, "reading": patterns.reading},
        ships=False,
    )


def _copies(units: np.ndarray) -> tuple[np.ndarray, str]:
    """Groups of images with identical features, and a note on them."""
    groups = encoding.copy_groups(units)
    distinct, copies = groups.max() + 1, (np.bincount(groups)[groups] > 1).sum()
    if distinct == 1:
        raise InputError("The features are the same for every image, so they can predict nothing.")
    if not copies:
        return groups, ""
    # A code has about one column for each label, and several images share each label.
    few_labels = distinct - 1 <= units[0].size <= 2 * distinct <= len(units)
    if few_labels and all(np.isin(row, (0, 1)).all() for row in units):
        note = "These are a code of labels, so images that share one are not taken as copies."
        return np.arange(len(units)), note
    return groups, f"{copies} images have an exact copy. Copies stay on one side of every split."


def _gram(file: FeatureFile, known: Rows, order: list[int]) -> xr.Dataset:
    return xr.Dataset({"gram": (("row", "column"), file.gram(known, order))})


def _fit(
    means: np.ndarray,
    reliability: np.ndarray,
    splits: np.ndarray,
    regression: encoding.Regression,
    groups: np.ndarray,
    gram: xr.Dataset,
) -> xr.Dataset:
    scores = encoding.neural_predictivity(
        gram["gram"].values, means, splits, regression, groups=groups, reliability=reliability
    )
    return scores.assign(predicted=scores["predicted"].astype(np.float32))
