"""Are two models' scores closer than the data can be expected to resolve?"""

from itertools import combinations

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.stats.bootstrap import ALPHA, summarise


def equivalence_margin(lower_ceiling: xr.DataArray) -> float:
    """Half the width of the lower ceiling's 95% interval: that interval, centred on zero."""
    interval = summarise(lower_ceiling)
    return float(interval.high - interval.low) / 2


def pairwise_equivalence(scores: xr.DataArray, margin: float) -> pd.DataFrame:
    """Two one-sided bootstrap tests for each pair of models in `scores` (bootstrap, model).

    `p` is the larger `p_greater` of the two tests, times the number of pairs
    (Bonferroni). A pair is `equivalent` if that is below 0.05, and `outside` if, by the same
    standard, its difference lies beyond a margin. A pair can be neither. `low` to `high` is the
    interval that matches the test: it fits within the margins when the pair is equivalent.

    Data that can tell neither model from zero say nothing of their likeness. Such a pair is not
    equivalent, and its `verdict`, like that of any pair that is neither, is "inconclusive".
    """
    values = scores.transpose("bootstrap", "model").values
    pairs = np.array(list(combinations(range(values.shape[1]), 2)), int).reshape(-1, 2)
    differences = values[:, pairs[:, 0]] - values[:, pairs[:, 1]]
    beyond = np.maximum((differences >= margin).sum(axis=0), (differences <= -margin).sum(axis=0))
    correction = len(pairs) / (len(values) + 1)
    p = np.minimum((beyond + 1) * correction, 1)
    interval = summarise(scores)
    resolved = ((interval.low > 0) | (interval.high < 0)).values[pairs].any(axis=1)
    equivalent, outside = (p < ALPHA) & resolved, (len(values) - beyond + 1) * correction < ALPHA
    tail = ALPHA / len(pairs)
    low, high = np.quantile(differences, [tail, 1 - tail], axis=0)
    return pd.DataFrame(
        {
            "first": scores.model.values[pairs[:, 0]],
            "second": scores.model.values[pairs[:, 1]],
            "difference": differences.mean(axis=0),
            "low": low,
            "high": high,
            "p": p,
            "equivalent": equivalent,
            "outside": outside,
            "verdict": np.select([equivalent, outside], ["equivalent", "differ"], "inconclusive"),
        }
    )
