"""`analyze compare`: did the fix work?"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ....reports.comparison.document import comparison_document, render_comparison_json
from ....reports.comparison.page import render_comparison_html
from ....reports.comparison.terminal import render_comparison_summary
from ... import redaction
from ...base.errors import InquestError
from ...base.settings import Settings
from ...compare.comparison import Choices, open_comparison
from .. import options
from ..outputs import STANDARD_OUTPUT, beside, checked_files, stem_of, write_text
from ..private_map import map_path, write_map
from ..progress import showing_progress
from . import new_app

app = new_app()


@app.command()
def compare(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="BEFORE AFTER...",
            readable=False,
            help="Captures, the earliest first: bundles, folders, files or saved databases.",
        ),
    ],
    report: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The report [LAST-comparison.html]."),
    ] = None,
    json: Annotated[
        Path | None, typer.Option(metavar="FILE|-", help="The JSON [beside the report].")
    ] = None,
    site: options.Site = None,
    profile: options.Profile = None,
    rules: options.Rules = None,
    facts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What was tried before the last capture (TOML)."),
    ] = None,
    host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The host to take from an input that has several."),
    ] = None,
    tz: options.Zone = None,
    captured_at: Annotated[
        list[str] | None,
        typer.Option(metavar="TIME", help="When each was captured, in UTC; once per capture."),
    ] = None,
    keep_order: Annotated[
        bool, typer.Option("--keep-order", help="Trust the order given, and not the clocks.")
    ] = False,
    since: Annotated[
        list[str] | None,
        typer.Option(metavar="TIME", help="Where each ledger starts; once per capture."),
    ] = None,
    until: Annotated[
        list[str] | None,
        typer.Option(metavar="TIME", help="Where each ledger ends; once per capture."),
    ] = None,
    require_fit: Annotated[
        bool,
        typer.Option("--require-fit", help="Exit with 1 unless every host is fit for service."),
    ] = False,
    redact: options.Redact = False,
    limit: options.Limit = None,
) -> None:
    """Compare captures of one host, or of hosts between which a part moved."""
    for option, values in {"captured-at": captured_at, "since": since, "until": until}.items():
        if values and len(values) != len(inputs):
            raise InquestError(
                f"give --{option} once for each of the {len(inputs)} captures, in their order"
            )

    windows = [
        (since[place] if since else None, until[place] if until else None)
        for place in range(len(inputs) if since or until else 0)
    ]
    settings = Settings(
        zone=tz,
        windows=windows,
        limits=limit or (),
        site=site,
        profiles=options.profile_names(profile),
        rules=rules,
    )
    choices = Choices(host or (), captured_at or (), keep_order, facts)
    if report == STANDARD_OUTPUT:
        raise InquestError("only --json can write to standard output")
    report = report or Path(f"{'redacted' if redact else stem_of(inputs[-1])}-comparison.html")
    json = json or beside(report, ".json")
    named = {"Report": report, "JSON": json, "Private": map_path(report) if redact else None}
    files = checked_files(named, [*inputs, *settings.site_files])
    ignored = {path.resolve() for path in files.values()}
    if clash := [path for path in inputs if path.resolve() in ignored]:
        raise InquestError(f"will not write {clash[0]}: it is part of the input")
    ignored |= {path.resolve() for path in settings.site_files}

    with (
        showing_progress(replace(settings, ignored=ignored)) as settings,
        open_comparison(inputs, choices, settings) as database,
    ):
        if redact:
            names = [row["input"] for row in database.query("FROM compared_input ORDER BY step")]
            write_map(files["Private"], redaction.redact(database, other_files=names))
        document = comparison_document(database.connection)
    write_text(report, render_comparison_html(document))
    if json:
        write_text(json, render_comparison_json(document))
    stream = sys.stderr if json == STANDARD_OUTPUT else sys.stdout
    print(render_comparison_summary(document, files), file=stream)
    raise typer.Exit(int(require_fit and document["fitness"] != "fit"))
