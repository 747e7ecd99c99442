"""The one form in which a model meets neurons, whatever kind of model it is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from rsa_utils.pipeline.stage import Stage

#: (layer name, Gram matrix of images x images), from the input upwards.
type LayerGrams = Iterable[tuple[str, np.ndarray]]


@dataclass(frozen=True)
class ModelSource:
    """A model, described without loading it.

    Attributes
    ----------
    name : what figures call it.
    settings : everything that its features depend on apart from `needs`, as JSON values.
    grams : a picklable function of the images and then the results of `needs`. An observer is
        given the table of labels in place of the images, and yields nothing if it lacks its own.
    check : raises `InputError` before any long work, if the model cannot run on so many images.
    """

    name: str
    kind: Literal["control", "observer", "network", "hmo"]
    settings: Mapping[str, Any] = field(repr=False)
    grams: Callable[..., LayerGrams] = field(repr=False)
    needs: Sequence[Stage] = field(default=(), repr=False)
    check: Callable[[int], object] | None = field(default=None, repr=False)
