"""Settings are frozen dataclasses, which msgspec checks against their annotations."""

import sys
from dataclasses import fields
from typing import Annotated, Any, TypeVar, cast

import msgspec
from msgspec import Meta

from efs.errors import InputError

T = TypeVar("T")
Count = Annotated[int, Meta(ge=1)]
NonNegative = Annotated[float, Meta(ge=0, le=sys.float_info.max)]

_TITLES = {
    "size": "Features to keep (d)",
    "lambda1": "Sparsity λ1",
    "lambda2": "Weight decay λ2",
    "hidden_units": "Hidden units h",
    "max_iter": "The number of steps",
}


def checked(name: str, value: Any, kind: Any) -> Any:
    """The value as that type. NumPy's numbers count as Python's."""
    try:
        return msgspec.convert(msgspec.to_builtins(value, enc_hook=lambda v: v.tolist()), kind)
    except (msgspec.ValidationError, AttributeError) as error:
        found = msgspec.inspect.type_info(kind)
        parts = (found, getattr(found, "item_type", None), *getattr(found, "types", ()))
        choices = [choice for part in parts for choice in getattr(part, "values", ())]
        cause = f"Use {', '.join(choices)}" if choices else str(error).replace("`", "")
        title = f"{_TITLES[name]} ({name})" if name in _TITLES else name
        raise InputError(f"{title} cannot be {value!r}. {cause}.") from error


def check_fields(settings: Any) -> None:
    for field in fields(settings):
        value = checked(field.name, getattr(settings, field.name), field.type)
        object.__setattr__(settings, field.name, value)


def from_json(kind: type[T], saved: Any, **defaults: Any) -> T:
    names = [field.name for field in fields(cast(Any, kind))]
    if not isinstance(saved, dict):
        raise InputError(f"Expected a JSON object with some of: {', '.join(names)}.")
    if unknown := [name for name in saved if name not in names]:
        raise InputError(f"There is no setting '{unknown[0]}'. Use: {', '.join(names)}.")
    return kind(**defaults | saved)


def to_json(settings: Any) -> dict[str, Any]:
    plain = msgspec.to_builtins(settings)
    return {name: list(v) if isinstance(v, tuple) else v for name, v in plain.items()}
