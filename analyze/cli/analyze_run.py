"""One run of `analyze`: check the options, analyse, and write the outputs."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import duckdb

from ...reports.host.page import load_libraries, render_html
from ...reports.text.findings_json import render_json
from ...reports.text.terminal import render_summary
from ...reports.text.ticket_text import render_ticket
from ...reports.text.timeline_csv import render_timeline
from ...rules import VERDICTS
from ..base.errors import InquestError
from ..base.settings import Settings
from ..case.host_choice import choose_host
from ..case.stages import open_case
from .outputs import STANDARD_OUTPUT, check_outputs, default_report_path, replacing, write_text
from .private_map import map_path, write_map
from .progress import showing_progress


class Wanted(NamedTuple):
    """The outputs that were asked for."""

    report: Path | None
    json: Path | None
    db: Path | None
    timeline: Path | None
    host: str | None
    fail_on: str
    ticket: Path | None = None
    redact: bool = False


def run(inputs: Sequence[Path], wanted: Wanted, settings: Settings) -> int:
    report, json, db, timeline = wanted[:4]
    failing = parse_verdicts(wanted.fail_on)
    if STANDARD_OUTPUT in (report, db, timeline, wanted.ticket):
        raise InquestError("only --json can write to standard output")
    report = report or default_report_path(Path("redacted") if wanted.redact else inputs[0])
    if json is None and report.name and (report.is_file() or not report.exists()):
        json = report.with_suffix(".findings.json")
    named = {"Report": report, "Findings": json, "Database": db, "Timeline": timeline}
    named |= {"Ticket": wanted.ticket, "Private": map_path(report) if wanted.redact else None}
    files = {label: path for label, path in named.items() if path and path != STANDARD_OUTPUT}
    own_files = [path for path in (settings.site, settings.rules) if path]
    check_outputs(list(files.values()), [*inputs, *own_files])

    ignored = {path.resolve() for path in files.values()}
    ignored |= {path.resolve() for path in own_files} - {path.resolve() for path in inputs}
    with ExitStack() as shown, ExitStack() as opened:
        settings = shown.enter_context(showing_progress(replace(settings, ignored=ignored)))
        database = opened.enter_context(open_case([inputs], settings, load_libraries))
        case = choose_host(database, wanted.host)
        if wanted.redact:
            from ..redaction import redact  # Its word lists take a while to load.

            settings.show_progress("Redacting")
            write_map(files["Private"], redact(database))
        settings.show_progress("Writing the report")
        write_text(report, render_html(case))
        if wanted.ticket:
            write_text(wanted.ticket, render_ticket(case))
        if timeline:
            write_text(timeline, render_timeline(case))
        if db:
            with replacing(db) as draft:
                try:
                    database.save(draft)
                except duckdb.IOException as error:
                    raise InquestError(f"cannot write {db}: {error}") from error
        shown.close()
        if json == STANDARD_OUTPUT:
            sys.stdout.writelines(render_json(case))
            sys.stdout.flush()
        elif json:
            write_text(json, render_json(case))
        terminal = sys.stderr if json == STANDARD_OUTPUT else sys.stdout
        print(render_summary(case, files), file=terminal, flush=True)
        one_host = "AND capture_id = $capture" if wanted.host else ""
        counted = case.rows(f"SELECT DISTINCT verdict FROM finding WHERE counted {one_host}")
        return int(any(row["verdict"] in failing for row in counted))


def parse_verdicts(text: str) -> set[str]:
    verdicts = {word.strip().lower() for word in text.split(",")} - {""}
    if unknown := sorted(verdicts - set(VERDICTS)):
        raise InquestError(f"--fail-on: {unknown[0]!r} is not one of {', '.join(VERDICTS)}")
    return verdicts
