"""The two-level, cross-validated reweighting analysis of Storrs et al. (2020)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import xarray as xr
from scipy.spatial.distance import pdist

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.rdms import LayeredModel, RDMs
from rsa_utils.rsa.resampling import Factors, Resample, Resampling
from rsa_utils.threads import in_threads, thread_count

WHOLE = "all"  # the name of the whole network among the layers
_PAIRS_AT_ONCE = 1 << 25  # folds x pairs: bounds a thread's memory, whatever the number of stimuli


def bootstrap_reweighting(
    brain: RDMs | np.ndarray,
    model: LayeredModel,
    *,
    bootstraps: int = 1000,
    folds: int = 200,
    test_stimuli: int | None = None,
    test_subjects: int | None = None,
    offset: bool = True,
    resample: Factors = "both",
    seed: int = 0,
    jobs: int | None = None,
) -> xr.Dataset:
    """Score a model against subjects' RDMs, with and without reweighting.

    In each fold, the weights minimise `sum((y - c - X @ w)**2)` over the training pairs, subject to
    `w >= 0`. y is the training subjects' mean RDM and c a free constant, or 0 without `offset`. The
    columns of X are first each layer's component RDMs, and then the layers' RDMs. A score is the
    mean Spearman correlation with the test subjects on the test pairs.

    Parameters
    ----------
    brain : RDMs, or array (subject, stimulus, stimulus)
    bootstraps : the number of resamples. `folds` to `seed` are as in `Resampling`.
    jobs : the number of threads, by default one per core. It does not change the result.

    Returns
    -------
    score : (bootstrap, layer, variant), the mean over folds
        Layer "all" is the whole network. Variant "raw" is the full feature space and "mean" the
        unweighted mean of all layers. For a model with coordinates, "pca" weights the components
        equally and "fitted" reweights them.
    ceiling : (bootstrap, bound), the "lower" and "upper" noise ceiling in the same folds
    layer_weight, component_weight : (layer, variant) and (layer, component), means over all folds
    zero_weights : (layer, variant), the share of folds with no positive weight, which score 0
    redraws : (bootstrap), draws that were discarded because they could not be split
    """
    brain = brain if isinstance(brain, RDMs) else RDMs(brain)
    if bootstraps < 1:
        raise InputError("`bootstraps` must be at least 1.")
    limits.check_limit(bootstraps, limits.MAX_BOOTSTRAPS, "bootstraps")
    check_memory(brain, model)
    subjects, stimuli, _ = brain.matrices.shape
    rule = Resampling(stimuli, subjects, folds, test_stimuli, test_subjects, resample, seed)
    return reweight(brain, model, rule, range(bootstraps), offset=offset, jobs=jobs)


def reweight(
    brain: RDMs,
    model: LayeredModel,
    resamples: Resampling | Sequence[Resample],
    indices: range,
    *,
    offset: bool = True,
    jobs: int | None = None,
) -> xr.Dataset:
    """`bootstrap_reweighting` on the resamples `resamples[i]` for each i in `indices`."""
    model = check_model(brain, model)
    analysis = _Analysis.prepare(brain, model, offset)
    rows: dict[str, list[np.ndarray]] = {"score": [], "ceiling": [], "redraws": []}
    sums: dict[str, np.ndarray] = {}
    for result in in_threads(lambda i: analysis.run(resamples[i]), indices, jobs or thread_count()):
        for name, values in result.items():
            if name in rows:
                rows[name].append(values)
            else:
                sums[name] = sums.get(name, 0) + values
    variables: dict[str, Any] = {
        "score": (("bootstrap", "layer", "variant"), rows["score"]),
        "ceiling": (("bootstrap", "bound"), rows["ceiling"]),
        "redraws": ("bootstrap", rows["redraws"]),
    }
    for name, summed in sums.items():
        second = "component" if name == "component_weight" else "variant"
        variables[name] = (("layer", second), summed / len(indices))
    coords: dict[str, Any] = {
        "bootstrap": list(indices),
        "layer": [*model.layers, WHOLE],
        "variant": analysis.variants,
        "bound": ["lower", "upper"],
    }
    if model.coordinates is not None:
        coords["component"] = np.arange(model.coordinates.shape[2]) + 1
    return xr.Dataset(variables, coords, {"model": model.name})


def check_memory(brain: RDMs, model: LayeredModel) -> None:
    """Refuse a fit that would not have room for its copies of the RDMs, its folds and designs."""
    subjects, stimuli, _ = brain.matrices.shape
    components = 0 if model.coordinates is None else model.coordinates.shape[2]
    drawn_pairs = 0.2 * stimuli**2  # a resample has 63% of the stimuli
    needed = 24 * (subjects + len(model.layers)) * stimuli**2 + 12 * components * drawn_pairs
    needed += 10 * min(200 * drawn_pairs, _PAIRS_AT_ONCE)
    limits.check_memory(needed, f"Fitting {subjects} subjects' RDMs of {stimuli:,} stimuli")


def check_model(brain: RDMs, model: LayeredModel) -> LayeredModel:
    """The model with its stimuli in the brain's order, or an error if the two do not fit."""
    stimuli = brain.matrices.shape[1]
    model = model.aligned_to(brain.rows, (f"the model {model.name!r}", "the brain RDMs"))
    if WHOLE in model.layers:
        raise InputError(f"Rename layer {WHOLE!r} of {model.name!r}: it means the whole network.")
    if model.coordinates is not None:
        limits.check_component_rdms(stimuli, model.coordinates.shape[2])
    return model


@dataclass(frozen=True)
class _Analysis:
    """The inputs as condensed RDMs, and the step from one resample to the compiled kernels."""

    brain: np.ndarray
    fixed: list[np.ndarray]  # the raw layers and then their mean; the equal-weight layers
    coordinates: np.ndarray | None
    layers: int
    stimuli: int
    offset: bool

    @classmethod
    def prepare(cls, brain: RDMs, model: LayeredModel, offset: bool) -> _Analysis:
        layers, stimuli, _ = model.rdms.shape
        rows, columns = np.triu_indices(stimuli, 1)
        raw = model.rdms[:, rows, columns]
        fixed = [np.ascontiguousarray(np.vstack([raw, raw.mean(axis=0)]))]
        if model.coordinates is not None:
            fixed.append(np.array([pdist(layer, "cityblock") for layer in model.coordinates]))
        condensed = np.ascontiguousarray(brain.matrices[:, rows, columns])
        return cls(condensed, fixed, model.coordinates, layers, stimuli, bool(offset))

    @property
    def variants(self) -> list[str]:
        return ["mean", "raw"] + ([] if self.coordinates is None else ["pca", "fitted"])

    def run(self, resample: Resample) -> dict[str, np.ndarray]:
        """Every result of one resample, averaged over its folds."""
        count, distinct = resample.stimuli.held_out.shape
        step = ceil(count / ceil(count * distinct**2 / 2 / _PAIRS_AT_ONCE))
        parts = [self._sums(resample, slice(at, at + step)) for at in range(0, count, step)]
        means = {name: sum(part[name] for part in parts) / count for name in parts[0]}
        return means | {"redraws": np.array(resample.stimuli.redraws + resample.subjects.redraws)}

    def _sums(self, resample: Resample, some: slice) -> dict[str, np.ndarray]:
        # Numba is slow to import, and reading stored scores does not need it.
        from rsa_utils.rsa.kernels.folds import drawn_pairs, prepare_folds, take
        from rsa_utils.rsa.kernels.scoring import score_fitted_layers, score_fixed_layers

        stimuli, subjects, layers = resample.stimuli, resample.subjects, self.layers
        pairs, copies = drawn_pairs(stimuli.distinct, stimuli.copies, self.stimuli)
        folds, judges, ceilings = prepare_folds(
            take(self.brain, subjects.distinct, pairs),
            copies,
            subjects.copies.astype(float),
            stimuli.held_out[some],
            subjects.held_out[some],
            self.offset,
        )
        score, zeros, weight = np.full((3, layers + 1, len(self.variants)), np.nan)
        sums = {"score": score, "zero_weights": zeros, "layer_weight": weight}
        for variant, rdms in enumerate(self.fixed, start=1):
            drawn = take(rdms, np.arange(len(rdms)), pairs)
            scores, unfitted, weights = score_fixed_layers(drawn, layers, folds, judges, copies)
            score[:-1, variant], score[-1, variant] = scores[:layers], scores[-1]
            zeros[-1, variant], weight[:-1, variant] = unfitted[-1], weights
            if len(rdms) > layers:
                score[-1, 0] = scores[layers]
        if self.coordinates is not None:
            drawn = self.coordinates.take(stimuli.distinct, axis=1)
            fitted = score_fitted_layers(drawn, folds, judges, copies)
            score[:, -1], zeros[:, -1], weight[:-1, -1], within = fitted
            sums["component_weight"] = np.pad(within, ((0, 1), (0, 0)), constant_values=np.nan)
        return sums | {"ceiling": ceilings.sum(axis=0)}
