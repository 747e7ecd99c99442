"""Ideal observers: models that are told the labels, and never see the image."""

import numpy as np
import pandas as pd


def category_observer(categories: pd.Series) -> np.ndarray:
    """One unit per category, (image, category). Fitted, it predicts each category's mean.

    >>> category_observer(pd.Series(["car", "face", "car"])).tolist()
    [[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]
    """
    return pd.get_dummies(categories, dtype=float).to_numpy()


def all_variables_observer(variables: pd.DataFrame) -> np.ndarray:
    """Everything that generated the images, (image, unit).

    A text column, such as the object, gives one unit per value. A numeric one, such as size,
    position or rotation, gives one standardised unit.
    """
    numeric = variables.select_dtypes("number")
    numeric = numeric.loc[:, numeric.nunique() > 1]
    codes = [
        category_observer(column) for _, column in variables.select_dtypes(exclude="number").items()
    ]
    return np.hstack([*codes, ((numeric - numeric.mean()) / numeric.std()).to_numpy(float)])
