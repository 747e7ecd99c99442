"""Read a study file as people type it, change settings by name, and resolve its paths."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any, get_origin

import yaml
from pydantic import AfterValidator, BaseModel, ValidationInfo

from rsa_utils.data.readers import read_text, split_variable
from rsa_utils.errors import InputError, naming, suggest
from rsa_utils.validation import setting_types, type_parts


def read_study[T: BaseModel](
    schema: type[T], study: str | Path, overrides: Mapping[str, Any], shipped: Path
) -> T:
    """A study file, or one in the folder `shipped` by name, with `overrides` applied."""
    named = {path.stem: path for path in shipped.glob("*.yml")}
    path = named.get(str(study), Path(os.path.expanduser(study)))  # noqa: PTH111
    if not path.is_file():
        raise InputError(f"There is no study file {str(study)!r}. {suggest(str(study), named)}")
    with naming(path):
        text = read_text(path)
    settings = parse_yaml(text, str(path))
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold lines of the form `name: value`.")
    for name, value in overrides.items():
        apply_override(schema, settings, name, value)
    folder = Path.cwd() if str(study) in named else path.parent
    try:
        return schema.model_validate(settings, context={"folder": folder})
    except InputError as error:
        raise InputError(f"In the study {study}:\n{indent(str(error), '  ')}") from None


def resolve_path(path: str | Path, info: ValidationInfo) -> Path:
    """The absolute path of a file or folder that is given relative to the study file.

    It must exist. `FILE:VARIABLE` is kept as it is, and then `FILE` must exist.
    """
    folder = Path((info.context or {}).get("folder", "."))
    # Unlike `Path.expanduser`, this leaves a name that only starts with a tilde as it is.
    full = (folder / os.path.expanduser(path)).absolute()  # noqa: PTH111
    if not split_variable(full)[0].exists():
        raise ValueError(f"{full} does not exist")
    return full


type UserPath = Annotated[Path, AfterValidator(resolve_path)]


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


def parse_yaml(text: str, source: str) -> Any:
    """The value that `text` spells. `source` is what an error calls it."""
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid YAML: {error}") from None


class _Loader(yaml.SafeLoader):
    """`010` and `2024-05-01` are text, and a repeated name is an error."""

    def construct_yaml_int(self, node: yaml.ScalarNode) -> Any:
        return node.value if re.match(r"0\d", node.value) else super().construct_yaml_int(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats {key.value!r}")
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
