"""What a module that is not in the catalogue is held to while it runs: a seed, and a precision."""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map

_CASTS = ("half", "bfloat16", "float", "double")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators of torch, NumPy and Python, and restore them afterwards."""
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(before[0])
            np.random.set_state(before[1])  # noqa: NPY002


def random_state() -> object:
    """A value that changes whenever one of those generators is drawn from."""
    numpy = pickle.dumps(np.random.get_state())  # noqa: NPY002
    return torch.get_rng_state().tolist(), random.getstate(), numpy


class AtPrecision(TorchFunctionMode):
    """Keep all arithmetic at one precision, whatever the module casts to or keeps as constants."""

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(func, "__name__", "")
        if name in _CASTS:
            return args[0].to(self.dtype)
        kept = name.endswith("_")  # the target of an operation in place, or of `__get__`
        rest, kwargs = tree_map(self._cast, (args[kept:], kwargs or {}))
        result = func(*args[:kept], *rest, **kwargs)
        return self._cast(result) if isinstance(result, torch.Tensor) and not kept else result

    def _cast(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor) and value.is_floating_point():
            return value.to(self.dtype)
        return self.dtype if isinstance(value, torch.dtype) and value.is_floating_point else value
