"""TOML files that people write, with errors that name the file, the key and the cure."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import inspect

from playproof.errors import UsageError
from playproof.tasks.files import read_text

Text = Annotated[str, msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(ge=1)]

_TYPE_NAMES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list in [brackets]",
    "object": "a table",
}


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table in which a misspelt key is an error."""


T = TypeVar("T", bound=Table)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f'{path} is not valid TOML: {error}. Mend that line; text goes in "plain quotes".') from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply. Remove the extra brackets.") from None


def convert_table(data: object, kind: type[T], origin: str) -> T:
    """`origin` starts any error message. Entries of a list are counted from 1 there."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"{origin}: {_explain(str(error), kind)}") from None


def _explain(problem: str, kind: type[Table]) -> str:
    """Rewords msgspec's messages, such as "Expected `int`, got `str` - at `$.faults[0].phase`"."""
    cause, _, path = problem.partition(" - at `$")
    path = path.rstrip("`").removeprefix(".")
    place = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", path)
    expected = _types_at(kind, path)
    if field := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", cause, re.DOTALL):
        key = f"{place}.{field[2]}" if place else field[2]
        if field[1] == "missing required":
            return f"the key `{key}` is missing. Add a line `{field[2]} = ...`."
        return f"the key `{key}` is unknown. {_cure_for_unknown(field[2], list(_fields(expected)), kind)}"
    if choices := [value for each in expected if isinstance(each, inspect.LiteralType) for value in each.values]:
        return f"the key `{place}` has a wrong value. Write one of: {', '.join(map(repr, choices))}."
    if "length >= 1" in cause:
        return f"the key `{place}` is empty. Give it a value."
    if wanted := re.match(r"Expected `([^`]+)`([^,]*)", cause):
        names = [_TYPE_NAMES.get(name, name) for name in wanted[1].split(" | ") if name != "null"]
        return f"the key `{place}` has a wrong value. Write {' or '.join(names)}{wanted[2]}."
    return f"the key `{place}` has a wrong value: {cause}." if place else cause


def _cure_for_unknown(key: str, known: list[str], root: type[Table]) -> str:
    if key in root.__struct_fields__:
        return f"Move `{key}` above the first [table]."
    if nearest := difflib.get_close_matches(key.lower(), known, n=1):
        return f"Did you mean `{nearest[0]}`?"
    return f"Remove it, or use one of: {', '.join(known)}."


def _types_at(kind: type[Table], path: str) -> list[inspect.Type]:
    types = [inspect.type_info(kind)]
    for key in re.findall(r"\[[^\]]*\]|[^.\[]+", path):
        if key.startswith("["):
            types = [
                inner for each in types for name in ("item_type", "value_type") if (inner := getattr(each, name, None))
            ]
        else:
            types = [field for name, field in _fields(types).items() if name == key]
        types = [member for each in types for member in getattr(each, "types", [each])]
    return types


def _fields(types: list[inspect.Type]) -> dict[str, inspect.Type]:
    tables = [each for each in types if isinstance(each, inspect.StructType)]
    return {field.encode_name: field.type for table in tables for field in table.fields}
