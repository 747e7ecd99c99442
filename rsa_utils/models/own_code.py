"""Run a user's network file as if it were alone, and learn what else it depends on."""

import hashlib
import importlib
import runpy
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsa_utils.data.cache import remembered
from rsa_utils.errors import InputError, suggest
from rsa_utils.models.catalogue import NetworkSpec

if TYPE_CHECKING:
    import torch

_used: ContextVar[set[Path] | None] = ContextVar("files_used", default=None)


def own_module(spec: NetworkSpec, code: Path) -> torch.nn.Module:
    """The module that the function `spec.builder` in the file `code` makes."""
    import torch

    try:
        with _own_imports(code.parent):
            defined = runpy.run_path(str(code))
            callables = [name for name, value in defined.items() if callable(value)]
            module = defined[spec.builder](**spec.options) if spec.builder in callables else None
    except Exception as error:
        raise InputError(f"{code} cannot be run: {type(error).__name__}: {error}") from error
    if spec.builder not in callables:
        raise InputError(
            f"{code} defines no {spec.builder!r}. Set `architecture` to the function or class "
            f"that makes the network. {suggest(spec.builder, callables)}"
        )
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"{spec.builder} in {code} must return a torch module, not {module!r}.")
    return module


def dependencies(spec: NetworkSpec) -> dict[str, Any]:
    """The hash of each of the `files` that a network's code uses, and whether it is `random`.

    Only running the code can tell, so the answer is kept until one of those files changes.
    """

    def unchanged(known: dict[str, Any]) -> bool:
        return all(_digest(Path(path)) == digest for path, digest in known["files"].items())

    find = partial(_find_dependencies, spec)
    return remembered("networks", spec.model_dump_json(), find, unchanged)


def _find_dependencies(spec: NetworkSpec) -> dict[str, Any]:
    from rsa_utils.models.networks import build_network

    assert spec.code
    _listen()
    with _used.set(used := {spec.code}):
        own_module(spec, spec.code)
    network = build_network(spec)
    if not spec.checkpoint:  # safetensors opens its files where Python cannot see
        used.update(spec.code.parent.glob("*.safetensors"))
    files = sorted(
        path for path in used if path.is_file() and _is_users(path) and path.suffix != ".pyc"
    )
    return {"files": {str(path): _digest(path) for path in files}, "random": network.random}


@contextmanager
def _own_imports(folder: Path) -> Iterator[None]:
    """Let code import its neighbours, as a script can. No other code's neighbours are visible."""
    neighbours = {path.stem for path in folder.iterdir()} - {"__main__"}
    hidden = {
        name: sys.modules.pop(name) for name in _users_modules() if name.split(".")[0] in neighbours
    }
    before, path, writes_bytecode = {*sys.modules}, sys.path[:], sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # It would hide an edit within a second that keeps the size.
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for name in {*_users_modules()} - before:
            origin = sys.modules.pop(name).__spec__.origin  # type: ignore[union-attr]
            if origin and (used := _used.get()) is not None:
                used.add(Path(origin))
        sys.modules.update(hidden)
        sys.path[:], sys.dont_write_bytecode = path, writes_bytecode


def _users_modules() -> list[str]:
    found = []
    for name, module in [*sys.modules.items()]:
        spec = getattr(module, "__dict__", {}).get("__spec__")
        places = [spec.origin] if spec and spec.has_location else []
        places += getattr(getattr(spec, "submodule_search_locations", None), "_path", [])
        if any(_is_users(Path(place)) for place in places):
            found.append(name)
    return found


@cache
def _listen() -> None:
    """Note every file that is opened for reading while `_used` is set."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        used = _used.get() if event == "open" else None
        if used is not None and isinstance(arguments[0], str) and arguments[1] in ("r", "rb"):
            used.add(Path(arguments[0]).absolute())

    sys.addaudithook(hear)


@cache
def _is_users(path: Path) -> bool:
    """Whether a file belongs neither to the system nor to an installed library."""
    installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib")]
    installed += [
        *site.getsitepackages(),
        site.getusersitepackages(),
        str(Path(__file__).parents[1]),
    ]
    return not any(
        map(path.is_relative_to, [*installed, "/dev", "/etc", "/proc", "/sys", "/usr/share"])
    )


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
