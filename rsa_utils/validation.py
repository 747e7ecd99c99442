"""Checked settings, whose faults are reported in the project's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAliasType, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from rsa_utils.errors import InputError, suggest

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

# What a value should be, by the start of pydantic's code for the fault.
_EXPECTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "string_too_short": "some text",
    "string": "text",
    "path": "a path",
    "list": "a list, such as [a, b]",
    "tuple": "a list, such as [a, b]",
    "dict": "a group of `name: value` settings",
    "model": "a group of `name: value` settings",
    "literal": "{expected}",
    "greater_than_equal": "at least {ge}",
    "greater_than": "more than {gt}",
    "less_than_equal": "at most {le}",
    "too_short": "a list of at least {min_length}",
    "too_long": "a list of at most {max_length}",
    "json": "JSON text",
}


class _Explained(ModelMetaclass):
    # Not `__init__`, which pydantic would then also call for nested settings, without the context.
    def __call__(cls: Any, **settings: Any) -> Any:
        with _explaining(cls):
            return super().__call__(**settings)


class Settings(BaseModel, metaclass=_Explained):
    """A group of settings that cannot change. An unknown name or a bad value is an `InputError`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        """Check a mapping of settings."""
        with _explaining(cls):
            return super().model_validate(obj, **options)

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        """Check settings that were saved as JSON."""
        with _explaining(cls):
            return super().model_validate_json(json_data, **options)

    @field_validator("*", mode="before")
    @classmethod
    def _choices_as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Take a choice in any case, and a number in quotes."""
        parts = type_parts(cls.model_fields[str(info.field_name)].annotation)
        choices = {str(c): c for p in parts if get_origin(p) is Literal for c in get_args(p)}

        def chosen(item: Any) -> Any:
            return choices.get(item.strip().lower(), item) if isinstance(item, str) else item

        return [*map(chosen, value)] if isinstance(value, list) else chosen(value)


def setting_types(schema: type[BaseModel], prefix: str = "") -> dict[str, Any]:
    """The type of every setting and section, by dotted name."""
    types = {}
    for name, field in schema.model_fields.items():
        types[prefix + name] = field.annotation
        for part in type_parts(field.annotation):
            if isinstance(part, type) and issubclass(part, BaseModel):
                types |= setting_types(part, f"{prefix}{name}.")
    return types


def type_parts(annotation: Any) -> Iterator[Any]:
    """A type and all the types that it is made of. A mapping's values may be anything."""
    if isinstance(annotation, TypeAliasType):
        annotation = annotation.__value__
    yield annotation
    for argument in () if get_origin(annotation) is dict else get_args(annotation):
        yield from type_parts(argument)


@contextmanager
def _explaining(schema: type[BaseModel]) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        known, lines = setting_types(schema), dict[str, str]()
        for fault in error.errors():
            name, problem = _explain(fault, known)
            # A setting that may have several types fails once for each, and a list for its items.
            if not any(other == name or other.startswith(f"{name}.") for other in lines):
                lines[name] = f"{name}: {problem}" if name else problem
        raise InputError("\n".join(lines.values())) from None


def _explain(fault: Any, known: dict[str, Any]) -> tuple[str, str]:
    """The dotted name of the setting at fault, and what is wrong with it."""
    names: list[str] = []
    shown = []
    for part in fault["loc"]:  # which also lists pydantic's names for types
        if ".".join([*names, str(part)]) in known:
            names.append(part)
            shown.append(part)
        elif isinstance(part, int):
            shown.append(str(part))
    kind, context = fault["type"], fault.get("ctx", {})
    if kind in ("extra_forbidden", "invalid_key"):
        unknown, section = str(fault["loc"][-1]), ".".join(names)
        siblings = [key.split(".")[-1] for key in known if key.rpartition(".")[0] == section]
        problem = f"there is no such setting. {suggest(unknown.lower(), siblings)}"
        return ".".join([*shown, unknown]), problem
    if kind == "missing":
        return ".".join(shown), "this setting is required."
    if kind == "value_error":
        return ".".join(shown), str(context["error"])
    expected = next((text for code, text in _EXPECTED.items() if kind.startswith(code)), None)
    expected = expected.format(**context) if expected else "a number, text or a list of those"
    return ".".join(shown), f"should be {expected}, not {fault['input']!r}."
