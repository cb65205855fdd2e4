"""Put several captures in one case, and run the queries that compare them."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ... import rules as pack
from ..base.errors import InquestError
from ..base.settings import DEFAULTS, Settings
from ..base.values import as_utc
from ..case.saved import SavedCase, add_saved_case, is_saved_case, rules_digest
from ..case.stages import open_case, pack_version
from ..parsers.host import operator_facts
from ..site.policy import read_policy
from ..store.database import Database, Record

ORIGINS = """
SELECT capture_id, input_id, capture.host FROM capture JOIN capture_origin USING (capture_id)
ORDER BY capture_id
"""
STEPS = pa.schema(
    {
        "step": pa.int64(),
        "capture_id": pa.int64(),
        "input": pa.string(),
        "stated_at": pa.timestamp("us"),
        "by_other_pack": pa.bool_(),
        "trusts_clock": pa.bool_(),
    }
)


class Step(NamedTuple):
    """A capture's place in the comparison."""

    capture_id: int
    input: str
    stated_at: datetime | None = None
    by_other_pack: bool = False  # From a saved case that other rules judged.


class Choices(NamedTuple):
    hosts: Sequence[str] = ()  # Which host to take from an input that holds several.
    times: Sequence[str] = ()  # When each input was captured, if the operator says.
    keep_order: bool = False  # Trust the inputs' order, not their clocks.
    facts: Path | None = None  # What the operator tried before the last capture.


@contextlib.contextmanager
def open_comparison(
    inputs: Sequence[Path], choices: Choices, settings: Settings = DEFAULTS
) -> Iterator[Database]:
    """Each input is one capture, the earliest first. The result is the `compared_` tables."""
    if len(inputs) < 2:
        raise InquestError("compare needs at least two captures, the earliest first")
    if len({path.resolve() for path in inputs}) < len(inputs) and not settings.windows:
        raise InquestError("one capture is given twice")
    times = [_time(text) for text in choices.times] or [None] * len(inputs)
    raw = [place for place, path in enumerate(inputs) if not is_saved_case(path)]
    windows = [settings.windows[place] for place in raw] if settings.windows else []
    settings = replace(settings, windows=windows)
    groups = [[inputs[place]] for place in raw]
    if choices.facts:
        if len(inputs) - 1 not in raw:
            raise InquestError(f"{inputs[-1]} is a finished analysis, so --facts cannot apply")
        operator_facts.check(choices.facts)
        groups[-1].append(choices.facts)
    with open_case(groups, settings) as database:
        saved = {
            place: add_saved_case(database, path)
            for place, path in enumerate(inputs)
            if place not in raw
        }
        origins = database.query(ORIGINS)
        candidates = [
            [row for row in origins if row["capture_id"] in saved[place].captures]
            if place in saved
            else [row for row in origins if row["input_id"] == raw.index(place) + 1]
            for place in range(len(inputs))
        ]
        hosts = choices.hosts or [rows[0]["host"] or "" for rows in candidates if len(rows) == 1]
        by_other_pack = _judged_by_other_rules(saved, [rules_digest(database)] if raw else [])
        steps = [
            Step(
                _choose_capture(name, candidates[place], hosts), name, time, place in by_other_pack
            )
            for place, (name, time) in enumerate(zip(_names(inputs), times, strict=True))
        ]
        compare(database, steps, settings, choices.keep_order)
        if disorder := database.query("FROM compared_warning WHERE is_disorder ORDER BY ALL"):
            raise InquestError(
                f"{disorder[0]['text']}. Give the earliest first; if a clock was wrong, add "
                "--keep-order, or --captured-at for each"
            )
        yield database


def compare(
    database: Database,
    steps: Sequence[Step],
    settings: Settings = DEFAULTS,
    keep_order: bool = False,
) -> None:
    trusts_clock = not keep_order
    rows = [
        {"step": number, "trusts_clock": trusts_clock, **step._asdict()}
        for number, step in enumerate(steps, 1)
    ]
    create = "CREATE OR REPLACE TABLE compared_input AS FROM steps"
    database.run_with(create, "steps", pa.Table.from_pylist(rows, STEPS))
    policy = read_policy(settings)
    for query in map(policy.tuned, pack.queries("comparisons")):
        database.query(f"CREATE OR REPLACE TABLE {query.id} AS {query.sql}\n", query.thresholds)


def _choose_capture(name: str, captures: list[Record], hosts: Sequence[str]) -> int:
    if len(captures) == 1:
        return int(captures[0]["capture_id"])
    wanted = {_short(host) for host in hosts if host}
    fitting = [row for row in captures if _short(row["host"] or "") in wanted]
    if len(fitting) != 1:
        known = ", ".join(sorted(row["host"] or "(unnamed)" for row in captures)[:50])
        raise InquestError(f"{name} holds several hosts ({known}): pick one with --host")
    return int(fitting[0]["capture_id"])


def _short(host: str) -> str:
    return host if host[:1].isdigit() else host.lower().partition(".")[0]


def _names(inputs: Sequence[Path]) -> list[str]:
    """Name each input by the shortest unique end of its path: outputs hold no absolute path."""
    paths = [("stdin",) if str(path) == "-" else path.absolute().parts[1:] for path in inputs]
    for depth in range(1, max(map(len, paths), default=0) + 1):
        names = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(names)) == len(set(paths)):
            return [name.encode(errors="replace").decode() for name in names]
    return [f"capture {number}" for number in range(1, len(inputs) + 1)]


def _judged_by_other_rules(saved: dict[int, SavedCase], this_run: list[str | None]) -> set[int]:
    """The positions of saved cases judged by another pack, or by site rules that others lack."""
    current = {place: case for place, case in saved.items() if case.rule_pack == pack_version()}
    in_use = {*this_run, *(case.rules for case in current.values())}
    return {place for place in saved if place not in current or in_use != {current[place].rules}}


def _time(text: str) -> datetime | None:
    try:
        return as_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise InquestError(
            f"--captured-at: {text!r} is not a time such as 2026-03-02 or 2026-03-02T09:14:00Z"
        ) from None
