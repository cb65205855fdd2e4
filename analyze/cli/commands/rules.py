"""`analyze rules`: list the pack, and test a site's own rules."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ....reports.text.inert import inert
from ..reference import describe, listing, select
from . import new_app

app = new_app()


@app.callback(invoke_without_command=True)
def list_rules(
    context: typer.Context,
    topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this topic, such as pcie.")
    ] = None,
    verdict: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this verdict, such as replace.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every header as JSON.")] = False,
) -> None:
    """List the rules. `analyze explain RULE` gives the reasons for one."""
    if context.invoked_subcommand is None:
        rules = select(topic, verdict)
        print(json.dumps(list(map(describe, rules)), indent=2) if as_json else listing(rules))


@app.command()
def test(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Run the cases beside each of a site's own rules. Exits with 1 if any fails."""
    from ...case.rule_cases import check_folder

    results = check_folder(folder)
    for name, problems in results.items():
        print(inert(f"{'FAIL' if problems else 'ok':<6}{name}"))
        for problem in problems:
            print(inert(f"        {problem}"))
    failed = sum(map(bool, results.values()))
    print(f"{len(results) - failed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)
