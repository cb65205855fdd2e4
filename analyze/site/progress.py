"""The site's own measure of progress: a metric, or a pattern for the lines of its job logs."""

import math
from collections.abc import Iterator
from typing import Literal, Self

import re2
from pydantic import model_validator

from ..base.linear_regex import linear
from ..base.values import parse_time
from ..parsers import Parser
from ..parsers.document import Document
from ..parsers.jobs.training_log import KIND, STAMP, TrainingStep
from ..tables.schema import Row
from .models import Model

GROUPS = ("step", "seconds", "ms", "rate")
EMPTY_STEP = TrainingStep._make([None] * len(TrainingStep._fields))


class Progress(Model):
    metric: str | None = None
    kind: Literal["counter", "rate", "duration"] = "counter"
    pattern: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.pattern is None:
            return self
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
        return self

    def parsers(self) -> list[Parser]:
        return [Parser(KIND, self.pattern, None, read_document=self._steps)] if self.pattern else []

    def _steps(self, document: Document) -> Iterator[Row]:
        pattern, count = linear(self.pattern), 0
        for line, text in document:
            if not (found := pattern.search(text)):
                continue
            step, seconds, ms, rate = map(_number, map(found.groupdict().get, GROUPS))
            if step is seconds is ms is rate is None:
                continue
            count += 1
            stamp = STAMP.search(text, 0, 120)
            yield EMPTY_STEP._replace(
                line=line,
                step=count if step is None else int(step),
                wall=parse_time(stamp[0]) if stamp else None,
                duration_s=seconds if ms is None else ms / 1000,
                progress_per_s=rate,
            )


def _number(text: str | None) -> float | None:
    try:
        number = float((text or "").replace(",", ""))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
