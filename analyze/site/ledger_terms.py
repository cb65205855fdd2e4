"""The site file's `[ledger]` table. See docs/ledgers.md."""

from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import Field, model_validator

from .models import Integer, Model, Names, Number, OneOrMore, When, start_of


class Maintenance(Model):
    from_: When = Field(alias="from")
    until: When
    host: Names | None = None
    gpus: Integer | None = Field(default=None, ge=1)  # On each host, or in the pool. Default: all.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.start >= self.end:
            raise ValueError("from must be before until")
        return self

    @property
    def start(self) -> datetime:
        return start_of(self.from_)

    @property
    def end(self) -> datetime:
        """A date includes its whole day, as in a mute."""
        return start_of(self.until) + timedelta(days=not isinstance(self.until, datetime))


class LedgerTerms(Model):
    reference_rate: Number | None = Field(default=None, gt=0)  # Outputs per allocated GPU-hour.
    cost_per_gpu_hour: Number | None = Field(default=None, ge=0)
    gpus: Integer | None = Field(default=None, ge=1)  # In the whole pool that the records cover.
    reserve_gpus: Number = Field(default=0, ge=0)
    maintenance: OneOrMore[Maintenance] = Field(default_factory=list)
    counter: str | None = None
    failed_counter: str | None = None
    latency_objective_s: Number | None = Field(default=None, gt=0)
    latency_histogram: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    date_order: Literal["day-first", "month-first"] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.counter and self.latency_objective_s:
            raise ValueError("a counter has no latencies; give counter or latency_objective_s")
        if self.latency_histogram and not self.latency_objective_s:
            raise ValueError("latency_histogram needs latency_objective_s")
        if self.failed_counter and not (self.counter or self.latency_objective_s):
            raise ValueError("failed_counter needs counter or latency_objective_s")
        return self
