"""`analyze compare`: did the fix work?"""

from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import InquestError
from ...base.interrupts import ending_cleanly
from ...base.settings import Settings
from .. import options as shared_options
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
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The report [LAST-comparison.html]."),
    ] = None,
    json: Annotated[
        Path | None, typer.Option(metavar="FILE|-", help="The JSON [beside the report].")
    ] = None,
    site: shared_options.Site = None,
    profile: shared_options.Profile = None,
    rules: shared_options.Rules = None,
    facts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What was tried before the last capture (TOML)."),
    ] = None,
    host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The host to take from an input that has several."),
    ] = None,
    tz: shared_options.Zone = None,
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
    redact: shared_options.Redact = False,
    limit: shared_options.Limit = None,
) -> None:
    """Compare captures of one host, or of hosts between which a part moved."""
    for option, values in {"captured-at": captured_at, "since": since, "until": until}.items():
        if values and len(values) != len(inputs):
            raise InquestError(
                f"give --{option} once for each of the {len(inputs)} captures, in their order"
            )
    from ...compare.comparison import Choices
    from ..compare_run import run

    windows = [
        (since[place] if since else None, until[place] if until else None)
        for place in range(len(inputs) if since or until else 0)
    ]
    settings = Settings(
        zone=tz,
        windows=windows,
        limits=limit or (),
        site=site,
        profiles=shared_options.profile_names(profile),
        rules=rules,
    )
    choices = Choices(host or (), captured_at or (), keep_order, facts)
    with ending_cleanly():
        fit = run(inputs, output, json, choices, settings, redacted=redact)
    raise typer.Exit(int(require_fit and not fit))
