"""`analyze rma`: the packet for a vendor."""

from pathlib import Path
from typing import Annotated

import typer

from ...base.interrupts import ending_cleanly
from ...base.settings import Settings
from .. import options as shared_options
from . import new_app

app = new_app()


@app.command()
def rma(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", readable=False, help="Evidence about one host, or - for stdin."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The packet [rma-PART.zip]."),
    ] = None,
    component: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Only this part, even if it meets no criterion: an address, serial or index.",
        ),
    ] = None,
    attach: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Enclose this too, such as the Field Diagnostic's log."),
    ] = None,
    redact: Annotated[
        bool, typer.Option(help="Replace names, paths and addresses with stand-ins.")
    ] = True,
    facts: shared_options.Facts = None,
    site: shared_options.Site = None,
    profile: shared_options.Profile = None,
    rules: shared_options.Rules = None,
    host: Annotated[
        str | None, typer.Option(metavar="NAME", help="The host, of several [the worst].")
    ] = None,
    tz: shared_options.Zone = None,
    captured_at: shared_options.CapturedAt = None,
    limit: shared_options.Limit = None,
) -> None:
    """Write a zip with a one-page claim for each part to replace, and the evidence for it."""
    from ....reports.text.terminal import inert
    from ..rma_run import Order, make_packet

    settings = Settings(
        zone=tz,
        captured_at=captured_at,
        limits=limit or (),
        site=site,
        profiles=shared_options.profile_names(profile),
        rules=rules,
    )
    order = Order(output, component or (), host, attach or (), redact)
    with ending_cleanly():
        lines = make_packet(shared_options.with_facts(inputs, facts), order, settings)
    for line in lines:
        print(inert(line))
