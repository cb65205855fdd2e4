"""One run of `analyze compare`: check the options, compare, and write the outputs."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...reports.comparison.document import comparison_document, render_comparison_json
from ...reports.comparison.page import render_comparison_html
from ...reports.comparison.terminal import render_comparison_summary
from ..base.errors import InquestError
from ..base.settings import Settings
from ..compare.comparison import Choices, open_comparison
from ..redaction import redact
from .outputs import STANDARD_OUTPUT, check_outputs, default_report_path, write_text
from .private_map import map_path, write_map
from .progress import showing_progress


def run(
    inputs: Sequence[Path],
    report: Path | None,
    json: Path | None,
    choices: Choices,
    settings: Settings,
    *,
    redacted: bool = False,
) -> bool:
    """Returns whether every host is fit to return to service."""
    if report == STANDARD_OUTPUT:
        raise InquestError("only --json can write to standard output")
    if report is None:
        stem = default_report_path(inputs[-1]).name.removesuffix("-report.html")
        report = Path(f"{'redacted' if redacted else stem}-comparison.html")
    if json is None and report.name and (report.is_file() or not report.exists()):
        json = report.with_suffix(".json")
    named = {"Report": report, "JSON": json, "Private": map_path(report) if redacted else None}
    files = {label: path for label, path in named.items() if path and path != STANDARD_OUTPUT}
    own_files = [path for path in (settings.site, settings.rules) if path]
    check_outputs(list(files.values()), [*inputs, *own_files])
    ignored = {path.resolve() for path in files.values()}
    if clash := [path for path in inputs if path.resolve() in ignored]:
        raise InquestError(f"will not write {clash[0]}: it is part of the input")
    ignored |= {path.resolve() for path in own_files}

    with (
        showing_progress(replace(settings, ignored=ignored)) as settings,
        open_comparison(inputs, choices, settings) as database,
    ):
        if redacted:
            names = [row["input"] for row in database.query("FROM compared_input ORDER BY step")]
            write_map(files["Private"], redact(database, other_files=names))
        document = comparison_document(database.connection)
    write_text(report, render_comparison_html(document))
    if json == STANDARD_OUTPUT:
        sys.stdout.write(render_comparison_json(document))
    elif json:
        write_text(json, render_comparison_json(document))
    stream = sys.stderr if json == STANDARD_OUTPUT else sys.stdout
    print(render_comparison_summary(document, files), file=stream)
    return bool(document["fitness"] == "fit")
