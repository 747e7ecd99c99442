"""What the layer-by-layer tests find in each model."""

from collections.abc import Mapping

import pandas as pd

from rsa_utils.rsa.scores import ModelScores
from rsa_utils.stats.bootstrap import ALPHA, p_greater


def summarise_layers(models: Mapping[str, ModelScores], variant: str) -> pd.DataFrame:
    """A row per model about its trained layers' scores under one variant.

    `depth` is the best layer's, as a share of the last layer's. `at_ceiling` counts the layers
    that are not significantly below the lower ceiling. `higher` and `significantly_higher` count
    those that beat the baseline, if the model has one: the untrained twin for "raw", and "raw" for
    any other variant. `spread` and `baseline_spread` are standard deviations over layers.
    """
    rows = {}
    for name, model in models.items():
        scores = model.layers(variant)
        mean = scores.mean("bootstrap")
        best = int(mean.values.argmax())
        lower = model.trained.ceiling.sel(bound="lower", drop=True)
        rows[name] = {
            "layers": len(mean),
            "best_layer": str(mean.layer.values[best]),
            "best_score": float(mean[best]),
            "depth": model.depth[best] / model.depth[-1],
            "last_score": float(mean[-1]),
            "spread": float(mean.std()),
            "at_ceiling": int((p_greater(lower, scores) >= ALPHA).sum()),
        }
        if variant != "raw" or model.untrained is not None:
            baseline = model.layers("raw", "untrained" if variant == "raw" else "trained")
            rows[name] |= {
                "higher": int((mean > baseline.mean("bootstrap")).sum()),
                "significantly_higher": int((p_greater(scores, baseline) < ALPHA).sum()),
                "baseline_spread": float(baseline.mean("bootstrap").std()),
            }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("model")
