"""Settings by dotted name: change one from text, and say what is wrong with one."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from rsa_utils.errors import InputError, suggest


def apply_override(schema: type[BaseModel], settings: dict, name: str, value: Any) -> None:
    """Set one value in nested `settings`. Text is read as the setting's type calls for."""
    known = setting_types(schema)
    path = _full_name(name, known)
    *parents, last = path.split(".")
    for parent in parents:
        if not isinstance(settings.get(parent), dict):
            settings[parent] = {}
        settings = settings[parent]
    settings[last] = _from_text(value, known[path]) if isinstance(value, str) else value


def explain(schema: type[BaseModel], error: ValidationError) -> str:
    """A line for each fault, starting with the setting's dotted name."""
    known = setting_types(schema)
    lines = []
    for fault in error.errors():
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            section = ".".join(str(part) for part in fault["loc"][:-1] if isinstance(part, str))
            siblings = [key.split(".")[-1] for key in known if key.rpartition(".")[0] == section]
            problem = f"there is no such setting. {suggest(str(fault['loc'][-1]), siblings)}"
        elif fault["type"] == "missing":
            problem = "this setting is required."
        elif fault["type"] == "value_error":
            problem = str(fault["ctx"]["error"])
        else:
            problem = f"{fault['msg'].removeprefix('Input ')}, not {fault['input']!r}."
        lines.append(f"  {name}: {problem}" if name else f"  {problem}")
    return "\n".join(lines)


def setting_types(schema: type[BaseModel], prefix: str = "") -> dict[str, Any]:
    """The type of every setting and section, by dotted name."""
    types = {}
    for name, field in schema.model_fields.items():
        types[prefix + name] = field.annotation
        for part in _parts(field.annotation):
            if isinstance(part, type) and issubclass(part, BaseModel):
                types |= setting_types(part, f"{prefix}{name}.")
    return types


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _is_list(annotation: Any) -> bool:
    return any(get_origin(part) in (list, tuple) for part in _parts(annotation))


def _full_name(name: str, known: dict[str, Any]) -> str:
    """The least deeply nested setting whose dotted name ends with `name`."""
    lists = tuple(f"{key}." for key, annotation in known.items() if _is_list(annotation))
    settable = [key for key in known if not key.startswith(lists)]
    matches = [key for key in settable if f".{key}".endswith(f".{name}")]
    if not matches:
        names = settable if "." in name else {key.split(".")[-1] for key in settable}
        raise InputError(f"There is no setting {name!r}. {suggest(name, names)}")
    depth = min(key.count(".") for key in matches)
    nearest = [key for key in matches if key.count(".") == depth]
    if len(nearest) > 1:
        raise InputError(f"{name!r} could mean {' or '.join(nearest)}. Give the full name.")
    return nearest[0]


def _from_text(text: str, annotation: Any) -> Any:
    if text == "null":
        return None
    if text.startswith(("[", "{")):
        try:
            return yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise InputError(f"{text!r} is not a valid YAML list or mapping: {error}") from None
    if _is_list(annotation):
        return [item.strip() for item in text.split(",") if item.strip()]
    return text
