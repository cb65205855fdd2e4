"""`analyze fleet`: many hosts, and one index page over their reports."""

from pathlib import Path
from typing import Annotated

import typer

from ...base.settings import Settings
from .. import options as shared_options
from . import new_app

app = new_app()


@app.command()
def fleet(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            readable=False,
            help="Bundles of any layout, folders of them, or a must-gather.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write.")
    ] = Path("fleet-report"),
    json: Annotated[
        Path | None, typer.Option(metavar="FILE|-", help="The findings JSON [DIR/fleet.json].")
    ] = None,
    site: shared_options.Site = None,
    profile: shared_options.Profile = None,
    rules: shared_options.Rules = None,
    tz: shared_options.Zone = None,
    fail_on: shared_options.FailOn = "",
    limit: shared_options.Limit = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Worker processes [one for each core].")
    ] = None,
    memory: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Memory for all of them [1.5 GB, up to four workers]."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler, over shared storage."),
    ] = None,
) -> None:
    """Judge many hosts, find what they share, and write one index page over their reports."""
    from ..fleet_run import Options, run

    settings = Settings(
        zone=tz,
        limits=limit or (),
        site=site,
        profiles=shared_options.profile_names(profile),
        rules=rules,
    )
    options = Options(
        output=output,
        json=json,
        fail_on=fail_on,
        workers=workers,
        memory=memory,
        scheduler=scheduler,
    )
    raise typer.Exit(run(inputs, options, settings))
