"""The base of the pydantic models for files that people write. A mistake names its key."""

import contextlib
import difflib
import re
import tomllib
from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Annotated, Any, TypeVar

import pydantic
from pydantic import BeforeValidator, Field, PlainValidator, WrapValidator
from pydantic_core import PydanticCustomError

from ..base.errors import InquestError
from ..base.values import as_utc

AnyModel = TypeVar("AnyModel", bound="Model")
Item = TypeVar("Item")

# Where pydantic's message speaks of Python, these speak of TOML.
PROBLEMS = {
    "missing": "it is required",
    "string_type": "it must be text in quotes, not {input!r:.60}",
    "int_type": "it must be a whole number, not {input!r:.60}",
    "bool_type": "it must be true or false, not {input!r:.60}",
    "dict_type": "it must be a table, not {input!r:.60}",
    "model_type": "it must be a table, not {input!r:.60}",
    "too_short": "an empty list matches nothing",
    "unknown_key": "{msg}",
    "value_error": "{ctx[error]}",
}


class Mistake(InquestError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)


class Model(pydantic.BaseModel):
    # Deferred, so that a run builds only the validators that it uses.
    model_config = pydantic.ConfigDict(strict=True, frozen=True, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: object) -> object:
        """Unlike `extra="forbid"`, it names the nearest key, and comes before "it is required"."""
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in keys:
                context = {"key": key, "hint": nearest(key, keys)}
                raise PydanticCustomError("unknown_key", "there is no such key; {hint}", context)
        return table


def _date_or_time(value: object) -> date:
    if isinstance(value, date):
        return value
    for kind in (date, datetime) if isinstance(value, str) else ():
        with contextlib.suppress(ValueError):
            return kind.fromisoformat(str(value).strip())
    wanted = "a date such as 2026-03-02, or a time such as 2026-03-02T09:00:00Z"
    raise ValueError(f"it must be {wanted}, not {value!r:.60}")


def _number_as_written(value: Any, check_type: pydantic.ValidatorFunctionWrapHandler) -> Any:
    """An int stays one, since SQL may use a threshold as an index or a count."""
    check_type(value)
    if not abs(value) <= 2**53:  # NaN fails this too.
        raise ValueError("the number is out of range")
    return value


def _plausible_year(when: date) -> date:
    if not 1970 <= when.year <= 9998:
        raise ValueError("the year is out of range")
    return when


OneOrMore = Annotated[list[Item], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Names = Annotated[OneOrMore[str], Field(min_length=1)]
Number = Annotated[float, WrapValidator(_number_as_written)]
Integer = Annotated[int, WrapValidator(_number_as_written)]
When = Annotated[date, PlainValidator(_date_or_time), pydantic.AfterValidator(_plausible_year)]


def validated(model: type[AnyModel], table: object, key: str = "") -> AnyModel:
    """Raises the first mistake. `key` is where the table stands in its file."""
    try:
        return model.model_validate(table)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
        steps = [*error["loc"], *([error["ctx"]["key"]] if error["type"] == "unknown_key" else [])]
        key += "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps)
        problem = PROBLEMS.get(error["type"], "{msg}, not {input!r:.60}").format_map(error)
        raise Mistake(key.removeprefix("."), problem.replace("Input should", "it must")) from None


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        hint = "; retype its curly quotes" if re.search("[\u201c\u201d\u2018\u2019]", line) else ""
        shown = f": {line[:100]}" if line else ""
        raise Mistake("", f"it is not TOML: {error}{shown}{hint}") from error


def nearest(word: str, valid: Iterable[str]) -> str:
    """The hint that follows "there is no such ...": the closest valid word, and all if few."""
    options = sorted(valid)
    close = [option for option in options if option.endswith(f"/{word}")]
    close += difflib.get_close_matches(word.lower(), options, 1, 0)
    if not close:
        return "there are none"
    listing = f" (valid: {', '.join(options)})" if 1 < len(options) <= 12 else ""
    return f"the nearest is {close[0]!r}{listing}"


def start_of(when: date) -> datetime:
    """In UTC, with no zone. A time that states none is taken as UTC."""
    return as_utc(when) if isinstance(when, datetime) else datetime.combine(when, time.min)
