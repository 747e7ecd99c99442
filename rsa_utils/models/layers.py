"""Follow a few images through a module, to learn its layers' order, depth and size."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from rsa_utils.errors import InputError, suggest
from rsa_utils.tokens import Tokens, pool_tokens

OUTPUT = "output"  # names the whole module's result, unless a module has this name
SAMPLE = 4096  # units of each output that are compared between batches
ROUNDING = 1e-3  # of the difference between two images
# Calls that only rearrange, copy or allocate values are not processing steps.
BOOKKEEPING = {
    *("__get__", "__getitem__", "clone", "contiguous", "detach", "expand", "expand_as", "flatten"),
    *("float", "new_zeros", "ones", "pad", "permute", "reshape", "roll", "squeeze", "to"),
    *("transpose", "type_as", "unflatten", "unsqueeze", "view", "view_as", "zeros"),
}


@dataclass(frozen=True)
class Output:
    """What one call of a module returned: after how many steps, and how many values an image.

    `by_row` says that, in a batch, row i was found to be the response to image i and no other.
    """

    depth: int
    units: int
    pooled: bool = False  # whether it is a list of tokens, of which one or the mean is kept
    by_row: bool = True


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


def module_of(layer: str) -> str:
    """The module behind a layer. The passes of one that runs repeatedly are `name#1`, `name#2`."""
    return re.sub(r"#\d+$", "", layer)


def activations(result: Any, images: int, tokens: Tokens) -> Any:
    """What is kept of a module's result. Recurrent and attention modules return more than that."""
    values = result[0] if isinstance(result, tuple | list) and result else result
    if tokens == "all" or not isinstance(values, torch.Tensor) or values.ndim != 3:
        return values
    return pool_tokens(values if len(values) == images else values.transpose(0, 1), tokens)


def trace(
    module: torch.nn.Module, size: int, name: str, trusted: bool, tokens: Tokens
) -> dict[str, Output]:
    """Every call of every module, in the order in which they end.

    A processing step is one convolution, normalisation, nonlinearity, pooling, dropout, sum,
    product or concatenation. Steps on parallel branches all count. A result that is not one
    array an image has 0 units. Unless the module is `trusted`, two images are shown again, in
    other places and with a third.
    """
    images = torch.randn(3, 3, size, size, generator=torch.Generator().manual_seed(0))
    images = images.to(next(module.parameters(), torch.zeros(())).detach())
    first = _calls(module, images[:2], name, tokens)
    if trusted:
        return {layer: output for layer, (output, _) in first.items()}
    second, outputs = _calls(module, images[[1, 0, 2]], name, tokens), {}
    for layer, (output, sample) in first.items():
        if layer not in second or second[layer][0].units != output.units:
            outputs[layer] = replace(output, units=0)
            continue
        moved, signal = (sample - second[layer][1][[1, 0]]).norm(), (sample[0] - sample[1]).norm()
        outputs[layer] = replace(output, by_row=bool(moved <= ROUNDING * signal))
    return outputs


def _calls(
    module: torch.nn.Module, images: torch.Tensor, name: str, tokens: Tokens
) -> dict[str, tuple[Output, torch.Tensor]]:
    """What each call returns, with a sample (image, unit) of it."""
    calls: list[tuple[str, tuple[Output, torch.Tensor]]] = []
    counter = _StepCounter()

    def note(layer: str, _module: Any, _inputs: Any, result: Any) -> None:
        depth, values = counter.steps, activations(result, len(images), tokens)
        pooled = values is not activations(result, len(images), "all")
        usable = isinstance(values, torch.Tensor) and values.numel() % len(images) == 0
        rows = values.reshape(len(images), -1) if usable and values.numel() else images[:, 0, 0, :0]
        sample = rows[:, :: rows.shape[1] // SAMPLE + 1].to(torch.float64, copy=True)
        calls.append((layer, (Output(depth, rows.shape[1], pooled), sample)))
        counter.steps = depth

    with ExitStack() as stack:
        for inner in module.modules():
            stack.callback(setattr, inner, "training", inner.training)
        for layer, inner in modules_by_name(module.eval()).items():
            stack.enter_context(inner.register_forward_hook(partial(note, layer)))
        try:
            with torch.no_grad(), counter:
                module(images.clone())
        except Exception as error:
            side = images.shape[-1]
            raise InputError(
                f"{name} cannot take colour images of {side} x {side} pixels. That is the study's "
                f"`image_size` if it has one, and else the network's `size`. It raised "
                f"{type(error).__name__}: {error}"
            ) from error
    times = Counter(layer for layer, _ in calls)
    passes = {layer: count(1) for layer in times}
    return {f"{x}#{next(passes[x])}" if times[x] > 1 else x: call for x, call in calls}


def choose_layers(
    module: torch.nn.Module, calls: dict[str, Output], wanted: Sequence[str], name: str
) -> list[str]:
    """The wanted layers in the order in which they run, or default ones if none is wanted.

    The defaults of a timm model are its feature stages and its output. Those of any other
    module are its children. Each pass of a module that runs repeatedly is a layer.
    """
    usable = [layer for layer, output in calls.items() if output.units]
    for layer in wanted:
        if layer not in (*calls, *map(module_of, calls)):
            raise InputError(f"{name} runs no layer called {layer!r}. {suggest(layer, usable)}")
        if layer not in (*usable, *map(module_of, usable)):
            raise InputError(f"Layer {layer!r} of {name} does not return one array an image.")
    if wanted:
        return [layer for layer in usable if layer in wanted or module_of(layer) in wanted]
    candidates = {*_feature_stages(module)} & {*map(module_of, usable)} or {*_children(module)}
    # Of modules that end on the same step, such as a flattening and its input, one is enough.
    by_depth: dict[int, str] = {}
    for layer in usable:
        if module_of(layer) in candidates or layer == OUTPUT:
            by_depth.setdefault(calls[layer].depth, layer)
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
