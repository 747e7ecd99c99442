"""The two-level, cross-validated reweighting analysis of Storrs et al. (2020)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from rsa_utils import limits
from rsa_utils.errors import InputError, suggest
from rsa_utils.labels import repeated
from rsa_utils.rdms import LayeredModel, RDMs
from rsa_utils.rsa.analysis import PAIRS_AT_ONCE, PARTS, Analysis
from rsa_utils.rsa.comparison import MEASURES, Measure, condense
from rsa_utils.rsa.resampling import Factors, Resample, Resampling
from rsa_utils.rsa.ties import has_ties
from rsa_utils.threads import in_threads, thread_count

WHOLE = "all"  # the name of the whole network among the layers
ESTIMATE_FOLDS = (100, 1000)  # the fewest and the most. Between them, a fiftieth of the bootstrap's
_BY_RESAMPLE = {
    "score": ("layer", "variant"),
    "joint": ("part", "variant"),
    "ceiling": ("bound",),
    "redraws": (),
    "share": ("subject",),
}


def bootstrap_reweighting(
    brain: RDMs | np.ndarray,
    model: LayeredModel,
    *,
    bootstraps: int = 1000,
    folds: int = 200,
    test_stimuli: int | None = None,
    test_subjects: int | None = None,
    offset: bool | None = None,
    compare: Measure | None = None,
    control: LayeredModel | None = None,
    resample: Factors = "both",
    seed: int = 0,
    jobs: int | None = None,
) -> xr.Dataset:
    """Score a model against subjects' RDMs, with and without reweighting.

    In each fold, the weights minimise `sum((y - c - X @ w)**2)` over the training pairs, subject to
    `w >= 0`. y is the training subjects' mean RDM and c a free constant, or 0 without `offset`. The
    columns of X are first each layer's component RDMs, and then the layers' RDMs. A score is the
    mean match to the test subjects on the test pairs.

    Parameters
    ----------
    brain : RDMs, or array (subject, stimulus, stimulus)
    bootstraps : the number of resamples. `folds` to `seed` are as in `Resampling`.
    offset : by default there is one, except for the cosine, which takes zero to have a meaning.
    compare : "spearman", "rho-a", "pearson" or "cosine". The default is Spearman, or rho-a if the
        model or the control has ties. To score several models alike, use `reweight_models`.
    control : a model whose raw layers are also fitted together with this one's.
    jobs : the number of threads, by default one per core. It does not change the result.

    Returns
    -------
    score : (bootstrap, layer, variant), the mean over folds
        Layer "all" is the whole network. Variant "raw" is the full feature space and "mean" the
        unweighted mean of all layers. For a model with coordinates, "pca" weights the components
        equally and "fitted" reweights them.
    ceiling : (bootstrap, bound), the "lower" and "upper" noise ceiling in the same folds
    estimate, ceiling_estimate : (layer, variant) and (bound), the same with nothing resampled
        A resample has fewer distinct subjects and stimuli, which shifts the ceiling and the fits.
    joint : (bootstrap, part, variant), with a control: "both" together, and each fitted alone
    layer_weight, component_weight : (layer, variant) and (layer, component), means over all folds
    zero_weights : (layer, variant), the share of folds with no positive weight, which score 0
    share : (bootstrap, subject), each subject's weight in the scores
    redraws : (bootstrap), draws that were discarded because they could not be split
    """
    brain = brain if isinstance(brain, RDMs) else RDMs(brain)
    if bootstraps < 1:
        raise InputError("`bootstraps` must be at least 1.")
    limits.check_limit(bootstraps, limits.MAX_BOOTSTRAPS, "bootstraps")
    check_memory(brain, model)
    subjects, stimuli, _ = brain.matrices.shape
    rule = Resampling(stimuli, subjects, folds, test_stimuli, test_subjects, resample, seed)
    options: dict[str, Any] = {
        "offset": offset,
        "compare": compare,
        "control": control,
        "jobs": jobs,
    }
    result = reweight(brain, model, rule, range(bootstraps), **options)
    plain = replace(rule, folds=estimate_folds(bootstraps, folds), resample="neither")
    return result.assign(as_estimate(reweight(brain, model, plain, range(1), **options)))


def reweight_models(
    brain: RDMs | np.ndarray,
    models: Sequence[LayeredModel],
    *,
    control: LayeredModel | None = None,
    compare: Measure | None = None,
    **options: Any,
) -> dict[str, xr.Dataset]:
    """`bootstrap_reweighting` of each model and any control, by name, for `compare_models`.

    All meet the same resamples and the same measure: by default rho-a if any of them has ties.
    """
    everything = [*models, *([control] if control else [])]
    for name in repeated([model.name for model in everything]):
        raise InputError(f"Several models are called {name!r}. Give each its own name.")
    compare = choose_measure(compare, any(has_ties(condense(m.rdms)) for m in everything))
    return {
        model.name: bootstrap_reweighting(
            brain, model, compare=compare, control=None if model is control else control, **options
        )
        for model in everything
    }


def reweight(
    brain: RDMs,
    model: LayeredModel,
    resamples: Resampling | Sequence[Resample],
    indices: range,
    *,
    offset: bool | None = None,
    compare: Measure | None = None,
    control: LayeredModel | None = None,
    jobs: int | None = None,
) -> xr.Dataset:
    """`bootstrap_reweighting` on the resamples `resamples[i]` for each i in `indices`."""
    model, control = check_model(brain, model), control and check_model(brain, control)
    tied = not compare and any(has_ties(condense(m.rdms)) for m in (model, control) if m)
    measure = choose_measure(compare, tied)
    analysis = Analysis.prepare(brain, model, control, choose_offset(offset, measure), measure)
    rows: dict[str, list[np.ndarray]] = {}
    sums: dict[str, np.ndarray] = {}
    for result in in_threads(lambda i: analysis.run(resamples[i]), indices, jobs or thread_count()):
        for name, values in result.items():
            if name in _BY_RESAMPLE:
                rows.setdefault(name, []).append(values)
            else:
                sums[name] = sums.get(name, 0) + values
    variables: dict[str, Any] = {
        name: (("bootstrap", *_BY_RESAMPLE[name]), values) for name, values in rows.items()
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
    attrs = {"model": model.name, "compare": measure, "stimuli": analysis.stimuli}
    if control:
        coords["part"], attrs["control"] = PARTS, control.name
    return xr.Dataset(variables, coords, attrs)


def choose_measure(compare: Measure | None, tied: bool) -> Measure:
    """The measure that was asked for, or else one that does not favour a model with ties."""
    if compare and compare not in MEASURES:
        raise InputError(f"A fit cannot compare by {compare!r}. {suggest(compare, MEASURES)}")
    return compare or ("rho-a" if tied else "spearman")


def measure_of(result: xr.Dataset) -> Measure:
    """The measure behind a result's scores. Results that name none are Spearman's."""
    return result.attrs.get("compare", "spearman")


def choose_offset(offset: bool | None, compare: Measure | None) -> bool:
    """Whether a free constant is fitted."""
    if offset and compare == "cosine":
        raise InputError("The cosine takes zero to have a meaning, so it has no offset to fit.")
    return compare != "cosine" if offset is None else offset


def estimate_folds(bootstraps: int, folds: int) -> int:
    """How many folds the estimates get."""
    return int(np.clip(bootstraps * folds // 50, *ESTIMATE_FOLDS))


def as_estimate(result: xr.Dataset) -> xr.Dataset:
    """The scores of one run in which nothing was resampled, under the names of estimates."""
    first = result.isel(bootstrap=0, drop=True)
    return xr.Dataset({"estimate": first.score, "ceiling_estimate": first.ceiling})


def check_memory(brain: RDMs, model: LayeredModel) -> None:
    """Refuse a fit that would not have room for its copies of the RDMs, its folds and designs."""
    subjects, stimuli, _ = brain.matrices.shape
    components = 0 if model.coordinates is None else model.coordinates.shape[2]
    drawn_pairs = 0.2 * stimuli**2  # a resample has 63% of the stimuli
    needed = 24 * (subjects + len(model.layers)) * stimuli**2 + 12 * components * drawn_pairs
    needed += 10 * min(200 * drawn_pairs, PAIRS_AT_ONCE)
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
