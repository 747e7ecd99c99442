"""Follow blank images through a module, to learn its layers' order, depth and size."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from rsa_utils.errors import InputError, suggest

OUTPUT = "output"  # names the whole module's result, unless a module has this name
# Calls that only rearrange, copy or allocate values are not processing steps.
BOOKKEEPING = {
    *("__get__", "__getitem__", "clone", "contiguous", "detach", "expand", "expand_as", "flatten"),
    *("float", "new_zeros", "ones", "pad", "permute", "reshape", "roll", "squeeze", "to"),
    *("transpose", "type_as", "unflatten", "unsqueeze", "view", "view_as", "zeros"),
}


@dataclass(frozen=True)
class Output:
    """What one call of a module returned: after how many steps, and how many values an image."""

    depth: int
    units: int


class _StepCounter(TorchFunctionMode):
    steps = 0

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "")
        joins_nothing = name == "cat" and args and len(args[0]) == 1
        if isinstance(result, torch.Tensor) and name not in BOOKKEEPING and not joins_nothing:
            self.steps += 1
        return result


def modules_by_name(module: torch.nn.Module) -> dict[str, torch.nn.Module]:
    """Everything that can be named as a layer."""
    return {name or OUTPUT: inner for name, inner in module.named_modules()}


def first_tensor(result: Any) -> Any:
    """The activations in what a module returned: recurrent and attention modules return more."""
    return result[0] if isinstance(result, tuple | list) and result else result


def trace(module: torch.nn.Module, size: int, name: str) -> dict[str, list[Output]]:
    """Every call of every module, in the order in which their first calls end.

    A processing step is one convolution, normalisation, nonlinearity, pooling, dropout, sum,
    product or concatenation. Steps on parallel branches all count. A result that is not one
    array an image has 0 units.
    """
    calls = defaultdict(list)
    counter = _StepCounter()
    images = torch.zeros(2, 3, size, size).to(next(module.parameters(), torch.zeros(())).detach())

    def note(layer: str, _module: Any, _inputs: Any, result: Any) -> None:
        values = first_tensor(result)
        usable = isinstance(values, torch.Tensor) and values.shape[:1] == images.shape[:1]
        calls[layer].append(Output(counter.steps, values[0].numel() if usable else 0))

    with ExitStack() as stack:
        for inner in module.modules():
            stack.callback(setattr, inner, "training", inner.training)
        for layer, inner in modules_by_name(module.eval()).items():
            stack.enter_context(inner.register_forward_hook(partial(note, layer)))
        try:
            with torch.no_grad(), counter:
                module(images)
        except Exception as error:
            raise InputError(
                f"{name} cannot take colour images of {size} x {size} pixels. Check its `size`. "
                f"It raised {type(error).__name__}: {error}"
            ) from error
    return dict(calls)


def choose_layers(
    module: torch.nn.Module, calls: dict[str, list[Output]], wanted: Sequence[str], name: str
) -> list[str]:
    """The wanted layers in the order in which they run, or default ones if none is wanted.

    The defaults of a timm model are its feature stages and its output. Those of any other
    module are its children.
    """
    usable = [layer for layer, outputs in calls.items() if len(outputs) == 1 and outputs[0].units]
    for layer in wanted:
        if layer not in calls:
            raise InputError(f"{name} runs no layer called {layer!r}. {suggest(layer, usable)}")
        if len(calls[layer]) > 1:
            raise InputError(
                f"{name} runs {layer!r} {len(calls[layer])} times an image, so it has no one "
                "output. Name the module before it or around it."
            )
        if layer not in usable:
            raise InputError(f"Layer {layer!r} of {name} does not return one array an image.")
    if wanted:
        return [layer for layer in usable if layer in wanted]
    candidates = {*_feature_stages(module)}.intersection(usable) or {*_children(module)}
    # Of modules that end on the same step, such as a flattening and its input, one is enough.
    by_depth: dict[int, str] = {}
    for layer in usable:
        if layer in candidates or layer == OUTPUT:
            by_depth.setdefault(calls[layer][0].depth, layer)
    if not by_depth:
        raise InputError(f"No module of {name} returns one array an image.")
    return list(by_depth.values())


def _feature_stages(module: torch.nn.Module) -> list[str]:
    stages = getattr(module, "feature_info", [])
    return [stage["module"] for stage in getattr(stages, "info", stages)]


def _children(module: torch.nn.Module, prefix: str = "") -> list[str]:
    """The module's children, with plain containers replaced by what they hold."""
    names = []
    for name, child in module.named_children():
        plain = type(child) in (torch.nn.Sequential, torch.nn.ModuleList, torch.nn.ModuleDict)
        names += _children(child, f"{prefix}{name}.") if plain else [prefix + name]
    return names
