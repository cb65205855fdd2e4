"""The site's own measure of progress: a metric, or a pattern for the lines of its job logs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import re2

from ..base.linear_regex import linear
from ..parsers import Parser
from ..parsers.document import Document
from ..parsers.jobs.training_log import KIND, STAMP, TrainingStep, wall_time
from ..tables.schema import Row

GROUPS = ("step", "seconds", "ms", "rate")
UNKNOWN = dict.fromkeys(TrainingStep._fields)


@dataclass(frozen=True, kw_only=True)
class Progress:
    metric: str | None = None
    kind: Literal["counter", "rate", "duration"] = "counter"
    pattern: str | None = None

    def __post_init__(self) -> None:
        if self.pattern is None:
            return
        try:
            groups = set(linear(self.pattern).groupindex)
        except re2.error as error:
            reason = error.args[0]
            reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
            raise ValueError(f"pattern is not valid RE2: {reason}") from error
        if not groups or not groups <= set(GROUPS):
            raise ValueError(
                f"pattern must name its groups, as in (?P<step>\\d+), from: {', '.join(GROUPS)}"
            )

    def parsers(self) -> list[Parser]:
        return [Parser(KIND, self.pattern, None, read_document=self._steps)] if self.pattern else []

    def _steps(self, document: Document) -> Iterator[Row]:
        pattern, count = linear(self.pattern), 0
        for line, text in document:
            if not (found := pattern.search(text)):
                continue
            step, seconds, ms, rate = map(_figure, map(found.groupdict().get, GROUPS))
            if step is seconds is ms is rate is None:
                continue
            count += 1
            stamp = STAMP.search(text, 0, 120)
            yield TrainingStep._make(UNKNOWN.values())._replace(
                line=line,
                step=count if step is None else int(step),
                wall=wall_time(stamp[0]) if stamp else None,
                duration_s=seconds if ms is None else ms / 1000,
                progress_per_s=rate,
            )


def _figure(text: str | None) -> float | None:
    try:
        figure = float((text or "").replace(",", ""))
    except ValueError:
        return None
    return figure if math.isfinite(figure) else None
