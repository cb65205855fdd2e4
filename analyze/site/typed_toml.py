"""Read TOML that a person wrote into dataclasses, and name the key of every mistake.

A field's type and default are its whole declaration. `list[X]` takes one X as well. A dataclass
may raise ValueError from `__post_init__`.
"""

import codecs
import contextlib
import dataclasses
import difflib
import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ..base.errors import InquestError

Shape = TypeVar("Shape")

LARGEST_FILE = 4 << 20
LARGEST_NUMBER = 2**53
WANTED = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    date: "a date such as 2026-03-02, or a time such as 2026-03-02T09:00:00Z",
    list: "a list",
    dict: "a table",
}


class Mistake(InquestError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)


def read_text(path: Path) -> str:
    """The file's text, however an editor saved it."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise Mistake("", f"cannot be read ({error.strerror})") from error
    if len(data) > LARGEST_FILE:
        raise Mistake("", f"it is larger than {LARGEST_FILE >> 20} MiB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Mistake(f"line {line}", "this is not UTF-8; save the file as UTF-8") from error
    return re.sub(r"\r\n?", "\n", text)


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        hint = "; retype its curly quotes" if re.search("[\u201c\u201d\u2018\u2019]", line) else ""
        shown = f": {line[:100]}" if line else ""
        raise Mistake("", f"it is not TOML: {error}{shown}{hint}") from error


def nearest(word: str, valid: Iterable[str]) -> str:
    """The end of a sentence about a word that is not valid."""
    options = sorted(valid)
    close = [option for option in options if option.endswith(f"/{word}")]
    close += difflib.get_close_matches(word.lower(), options, 1, 0)
    if not close:
        return "there are none"
    listing = f" (valid: {', '.join(options)})" if 1 < len(options) <= 12 else ""
    return f"the nearest is {close[0]!r}{listing}"


def convert(shape: type[Shape], value: object, key: str = "", **given: object) -> Shape:
    """Make the dataclass from a table. `given` holds the fields that are not the file's to set."""
    if not isinstance(value, dict):
        raise _wrong_type(key, dict, value)
    types = get_type_hints(shape)
    fields = {
        field.name.removesuffix("_"): field  # `from` is a keyword in Python.
        for field in dataclasses.fields(shape)  # type: ignore[arg-type]
        if field.name not in given
    }
    prefix = f"{key}." if key else ""
    for name in value:
        if name not in fields:
            raise Mistake(prefix + name, f"there is no such key; {nearest(name, fields)}")
    for name, field in fields.items():
        if name in value:
            given[field.name] = _value(types[field.name], value[name], prefix + name)
        elif field.default is field.default_factory is dataclasses.MISSING:
            raise Mistake(prefix + name, "it is required")
    try:
        return shape(**given)
    except ValueError as error:
        raise Mistake(key, str(error)) from error


def _value(kind: Any, value: object, key: str) -> object:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin in (UnionType, Union):
        (kind,) = (argument for argument in arguments if argument is not NoneType)
        return _value(kind, value, key)
    if origin is Literal:
        if value not in arguments:
            raise Mistake(key, f"{value!r} is not valid; {nearest(str(value), arguments)}")
        return value
    if origin is list:
        if not isinstance(value, list):
            return [_value(arguments[0], value, key)]
        return [_value(arguments[0], item, f"{key}[{n}]") for n, item in enumerate(value, 1)]
    if origin in (dict, Mapping):
        if not isinstance(value, dict):
            raise _wrong_type(key, dict, value)
        return {name: _value(arguments[1], item, f"{key}.{name}") for name, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return convert(kind, value, key)
    return _scalar(kind, value, key)


def _scalar(kind: type, value: object, key: str) -> object:
    if kind is date and isinstance(value, str):
        for reader in (date, datetime):
            with contextlib.suppress(ValueError):
                return reader.fromisoformat(value.strip())
    if kind is date and isinstance(value, date):
        return value
    if type(value) not in ((int, float) if kind is float else (kind,)):
        raise _wrong_type(key, kind, value)
    if isinstance(value, int | float) and (abs(value) > LARGEST_NUMBER or math.isnan(value)):
        raise Mistake(key, "the number is out of range")
    return value


def _wrong_type(key: str, kind: type, value: object) -> Mistake:
    found = WANTED[type(value)] if isinstance(value, list | dict) else f"{value!r:.60}"
    return Mistake(key, f"it must be {WANTED[kind]}, not {found}")
