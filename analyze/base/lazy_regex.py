"""Patterns that are compiled on first use, since a run needs few of the parsers' hundreds."""

import re
from typing import Any, AnyStr, cast


class LazyPattern:
    __class__ = re.Pattern  # type: ignore[assignment]  # So that the functions of `re` take it.

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self._source: tuple[Any, int] = pattern, flags

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return re.compile, self._source

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._source), name)
        setattr(self, name, found)
        return found


def lazy(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast("re.Pattern[AnyStr]", LazyPattern(pattern, flags))
