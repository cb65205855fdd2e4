"""`analyze sql`: ask the evidence."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...base.interrupts import ending_cleanly
from ...base.settings import Settings
from .. import options as shared_options
from . import new_app

app = new_app()


@app.command()
def sql(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            readable=False,
            help="Evidence about one host, a saved database, or a fleet's output folder.",
        ),
    ],
    query: Annotated[str, typer.Argument(metavar="QUERY", help="One SELECT, in DuckDB's SQL.")],
    form: Annotated[
        Literal["table", "csv", "json"], typer.Option("--format", help="How to print the answer.")
    ] = "table",
    site: shared_options.Site = None,
    profile: shared_options.Profile = None,
    tz: shared_options.Zone = None,
    captured_at: shared_options.CapturedAt = None,
    limit: shared_options.Limit = None,
) -> None:
    """Run one read-only query on the evidence. SHOW TABLES lists what there is."""
    from ....reports.text.query_answer import write_csv, write_json, write_table
    from ...case.query import ask

    settings = Settings(
        zone=tz,
        captured_at=captured_at,
        limits=limit or (),
        site=site,
        profiles=shared_options.profile_names(profile),
    )
    if form == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    write = {"table": write_table, "csv": write_csv, "json": write_json}[form]
    with ending_cleanly(), ask(inputs, query, settings) as (names, rows):
        write(names, rows, sys.stdout)
