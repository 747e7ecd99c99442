"""Change a setting by its dotted name, from text."""

from typing import Any, get_origin

from pydantic import BaseModel

from rsa_utils.errors import InputError, suggest
from rsa_utils.pipeline.settings.syntax import parse_yaml
from rsa_utils.validation import setting_types, type_parts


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


def _is_list(annotation: Any) -> bool:
    return any(get_origin(part) in (list, tuple) for part in type_parts(annotation))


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
        return parse_yaml(text, repr(text))
    if _is_list(annotation):
        return [item.strip() for item in text.split(",") if item.strip()]
    return text
