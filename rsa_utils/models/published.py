"""Published values for the nine networks. Nothing here is recomputed."""

import pandas as pd

# Storrs et al. (2020), Table 1.
_TABLE_1_COLUMNS = ["top5_error_percent", "depth", "million_parameters", "key_layers"]
_TABLE_1 = {
    "alexnet": (20.9, 8, 61.0, 8),
    "vgg16": (9.6, 16, 138.0, 16),
    "googlenet": (10.5, 22, 7.0, 13),
    "resnet18": (10.9, 18, 11.7, 10),
    "resnet50": (7.1, 50, 25.6, 20),
    "squeezenet": (19.4, 18, 1.24, 11),
    "densenet201": (6.4, 201, 20.0, 103),
    "inception_resnet_v2": (4.9, 164, 55.9, 50),
    "mobilenet_v2": (9.7, 53, 3.5, 20),
}

# Brain-Score (Schrimpf et al.), September 2018. It lists ResNet-50 only as version 2. SqueezeNet
# is version 1.1, whose error and size are those of Table 1.
_BRAIN_SCORE_COLUMNS = ["brain_score_it", "brain_score_behaviour"]
_BRAIN_SCORE = {
    "alexnet": (0.589, 0.245),
    "vgg16": (0.572, 0.321),
    "googlenet": (0.583, 0.362),
    "resnet18": (0.583, 0.364),
    "resnet50": (0.589, 0.377),
    "squeezenet": (0.553, 0.201),
    "densenet201": (0.601, 0.368),
    "inception_resnet_v2": (0.593, 0.352),
    "mobilenet_v2": (0.591, 0.348),
}


def published_values() -> pd.DataFrame:
    """Table 1 and the Brain-Score values of 2018, with one row per name in `PAPER_NETWORKS`.

    >>> int(published_values().loc["vgg16", "key_layers"])
    16
    """
    table = pd.DataFrame.from_dict(_TABLE_1, "index", columns=_TABLE_1_COLUMNS)
    return table.join(pd.DataFrame.from_dict(_BRAIN_SCORE, "index", columns=_BRAIN_SCORE_COLUMNS))
