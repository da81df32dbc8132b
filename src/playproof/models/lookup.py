"""Reading JSON whose shape differs between servers and their releases."""

from typing import Any, TypeVar

T = TypeVar("T")


def dig(value: Any, path: str, kind: type[T]) -> T | None:
    """What stands at a dotted path, if it is there and of that kind. Any number will do for a float."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    if kind is float and type(value) is int:
        value = float(value)
    return value if type(value) is kind else None


def first(value: Any, kind: type[T], *paths: str) -> T | None:
    return next((found for path in paths if (found := dig(value, path, kind)) is not None), None)


def objects(value: Any, path: str) -> list[dict[str, Any]]:
    return [item for item in dig(value, path, list) or [] if isinstance(item, dict)]
