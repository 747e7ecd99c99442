"""The paper's comparisons among whole networks. Each gives None if there are too few models."""

from dataclasses import dataclass

import pandas as pd
import xarray as xr
from scipy.stats import pearsonr, ttest_rel

from rsa_utils.rsa.scores import ScoreSet
from rsa_utils.stats.bootstrap import (
    ALPHA,
    corrected_variance,
    explainable_share,
    has_signal,
    p_greater,
)
from rsa_utils.stats.equivalence import equivalence_margin, pairwise_equivalence
from rsa_utils.stats.factorial import compare_spread, two_way_anova

MIN_FOR_ANOVA = 3
MIN_FOR_SPREAD = 5  # with fewer, no permutation p-value can be below 0.05
MIN_FOR_CORRELATION = 5

# Each gain's starting and end point, as (training, variant).
GAINS = {
    "training": (("untrained", "raw"), ("trained", "raw")),
    "fitting an untrained network": (("untrained", "raw"), ("untrained", "fitted")),
    "fitting a trained network": (("trained", "raw"), ("trained", "fitted")),
    "training a fitted network": (("untrained", "fitted"), ("trained", "fitted")),
}


def trained(scores: ScoreSet, variant: str) -> xr.DataArray:
    """The whole-network scores (bootstrap, model) of the trained models that have this variant."""
    return scores.whole.sel(training="trained", variant=variant, drop=True).dropna("model")


def training_anova(scores: ScoreSet, variant: str, repeated: bool = False) -> pd.DataFrame | None:
    """The 2 x 2 ANOVA of training by variant ("raw" against `variant`), over networks."""
    if len(scores.twins) < MIN_FOR_ANOVA:
        return None
    cells = scores.whole.sel(model=list(scores.twins), variant=["raw", variant]).mean("bootstrap")
    return two_way_anova(cells, "model", repeated)


def reduction_tests(scores: ScoreSet) -> pd.DataFrame | None:
    """Paired t-tests over networks of "pca" against "raw", and the `gain` in mean correlation."""
    if len(scores.twins) < MIN_FOR_ANOVA:
        return None
    means = scores.whole.sel(model=list(scores.twins)).mean("bootstrap")
    raw, pca = (means.sel(variant=variant).values for variant in ("raw", "pca"))
    test = ttest_rel(pca, raw)
    table = pd.DataFrame({"raw": raw.mean(0), "pca": pca.mean(0)}, means.indexes["training"])
    gain = table.pca / table.raw.where(table.raw > 0) - 1
    return table.assign(gain=gain, t=test.statistic, df=test.df, p=test.pvalue)


def explained_gains(scores: ScoreSet) -> pd.DataFrame | None:
    """Each of `GAINS` in the share of explainable variance, for the mean over networks.

    `gain` is `after / before - 1`, unless the starting score is not significantly above zero.
    `p` is the bootstrap test of the correlations themselves.
    """
    if not scores.twins:
        return None
    mean = scores.whole.sel(model=list(scores.twins)).mean("model")
    share = explainable_share(mean, scores.ceiling)
    table = pd.DataFrame(
        {
            "step": step,
            "before": float(share.loc[start]),
            "after": float(share.loc[end]),
            "clear": bool(p_greater(mean.loc[:, start[0], start[1]]) < ALPHA),
            "p": float(p_greater(mean.loc[:, end[0], end[1]], mean.loc[:, start[0], start[1]])),
        }
        for step, (start, end) in GAINS.items()
    ).set_index("step")
    table.insert(2, "gain", table.after / table.before.where(table.pop("clear")) - 1)
    return table


def spread_test(scores: ScoreSet) -> tuple[float, float] | None:
    """Cohen's d and p for "trained models differ more before fitting than after"."""
    fitted = trained(scores, "fitted").mean("bootstrap")
    if len(fitted) < MIN_FOR_SPREAD:
        return None
    raw = trained(scores, "raw").sel(model=fitted.model).mean("bootstrap")
    return compare_spread(raw.values, fitted.values)


def equivalence_tests(scores: ScoreSet, variant: str) -> pd.DataFrame | None:
    """Every pair of trained models, against the margin that the lower ceiling sets."""
    whole = trained(scores, variant)
    if whole.sizes["model"] < 2:
        return None
    pairs = pairwise_equivalence(whole, equivalence_margin(scores.lower))
    if has_signal(scores.ceiling):
        return pairs
    return pairs.assign(equivalent=False, outside=False, verdict="inconclusive")


def depth_correlation(scores: ScoreSet, variant: str) -> tuple[float, float] | None:
    """Pearson's r and p between networks' processing steps and their whole-network scores."""
    steps = {name: int(m.anatomy.steps) for name, m in scores.models.items() if m.anatomy}
    if len(steps) < MIN_FOR_CORRELATION or len(set(steps.values())) == 1:
        return None
    means = trained(scores, variant).sel(model=list(steps)).mean("bootstrap")
    test = pearsonr(list(steps.values()), means)
    return float(test.statistic), float(test.pvalue)


@dataclass(frozen=True)
class Relation:
    """Two values for each model, in the columns `x` and `y`, and Pearson's r with its interval.

    The paper's skipped correlation needs ten points, which is more than it has networks.
    """

    points: pd.DataFrame
    correlation: tuple[float, float, float] | None  # r, low, high

    def __str__(self) -> str:
        if not self.correlation:
            return f"too few networks ({len(self.points)})"
        return "r = {:.2f} [{:.2f}, {:.2f}]".format(*self.correlation)


def relate(scores: ScoreSet, variant: str, other: pd.Series | None = None) -> Relation:
    """Trained scores against `other` values by model, or else against the untrained twins'."""
    means = scores.whole.sel(variant=variant).mean("bootstrap").to_pandas()
    x = means["untrained"] if other is None else other
    points = pd.DataFrame({"x": x, "y": means["trained"]}).dropna().sort_index()
    if len(points) < MIN_FOR_CORRELATION or (points.nunique() < 2).any():
        return Relation(points, None)
    test = pearsonr(points.x, points.y)
    return Relation(points, (test.statistic, *test.confidence_interval()))


def compare_variances(
    both: ScoreSet, subjects: ScoreSet, stimuli: ScoreSet, sizes: tuple[int, int]
) -> pd.DataFrame:
    """Standard errors by each kind of bootstrap, and corrected, for the mean trained model.

    The arguments are as in `corrected_variance`. Rows are the quantities that the paper tests.
    """

    def quantities(scores: ScoreSet) -> xr.DataArray:
        fitted = trained(scores, "fitted")
        raw = trained(scores, "raw").sel(model=fitted.model).mean("model")
        rows = {"raw": raw, "fitted": fitted.mean("model")}
        rows["fitted − raw"] = rows["fitted"] - raw
        rows["ceiling − fitted"] = scores.lower - rows["fitted"]
        return xr.Dataset(rows).to_dataarray("quantity")

    joint, by_subject, by_stimulus = map(quantities, (both, subjects, stimuli))
    columns = {
        "estimate": joint.mean("bootstrap"),
        "subjects": by_subject.std("bootstrap", ddof=1),
        "stimuli": by_stimulus.std("bootstrap", ddof=1),
        "both": joint.std("bootstrap", ddof=1),
        "corrected": corrected_variance(joint, by_subject, by_stimulus, sizes) ** 0.5,
    }
    return xr.Dataset(columns).to_dataframe()
