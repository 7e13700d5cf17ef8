"""Loading saved state back into the named tuples that it was saved from."""

import functools
import itertools
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from gates.review import state

_T = TypeVar("_T")


@functools.cache
def _field_types(kind: Any) -> list[Any]:
    return list(get_type_hints(kind).values())


def _checked(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def rebuilt(kind: Any, value: object) -> Any:
    """JSON has made a list of every tuple. Raises where `value` is of another type."""
    if kind is Any:
        return value
    if hasattr(kind, "_fields"):
        fields = zip(_field_types(kind), _checked(list, value), strict=True)
        return kind(*itertools.starmap(rebuilt, fields))
    origin, inner = get_origin(kind), get_args(kind)
    if origin is None:
        return _checked(kind, value)
    if origin is tuple:  # only ever `tuple[X, ...]`
        return tuple(rebuilt(inner[0], item) for item in _checked(list, value))
    if origin is dict:
        items = _checked(dict, value).items()
        return {key: rebuilt(inner[1], item) for key, item in items}
    return None if value is None else rebuilt(inner[0], value)  # `X | None`


def load(kind: type[_T], file: str) -> _T | None:
    return state.load(file, functools.partial(rebuilt, kind))
