"""The `analyze` command. Heavy libraries load only once there is work to do."""

import contextlib
import gc
import importlib
import io
import itertools
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from ...bundle import __version__
from ..base.errors import InquestError
from ..base.interrupts import ending_cleanly
from ..base.settings import Settings
from . import commands as subcommands
from . import options as shared_options
from .head_start import head_start
from .plain_command import PlainCommand
from .process import leaving_at_once, tune_process

SUBCOMMANDS = [module.name for module in pkgutil.iter_modules(subcommands.__path__)]
CLOSED_PIPE = 141  # As a shell reports SIGPIPE.

app = subcommands.new_app()


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gpu-inquest {__version__}")
        raise typer.Exit


@app.command(
    cls=PlainCommand, epilog=f"Also: {', '.join(f'analyze {name}' for name in SUBCOMMANDS)}."
)
def analyze(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            readable=False,
            help="Evidence about one host: bundles, bug reports, folders, files, or - for stdin.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The report [INPUT-report.html]."),
    ] = None,
    json: Annotated[
        Path | None,
        typer.Option(metavar="FILE|-", help="The findings JSON [beside the report]."),
    ] = None,
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the case database (DuckDB).")
    ] = None,
    site: shared_options.Site = None,
    profile: shared_options.Profile = None,
    rules: shared_options.Rules = None,
    facts: shared_options.Facts = None,
    timeline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the timeline as CSV.")
    ] = None,
    ticket_text: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a short summary to paste (Markdown)."),
    ] = None,
    redact: shared_options.Redact = False,
    host: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The host to report on, of several [the worst]."),
    ] = None,
    tz: shared_options.Zone = None,
    captured_at: shared_options.CapturedAt = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="The start of the ledgers' window.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Its end.")] = None,
    fail_on: shared_options.FailOn = "",
    limit: shared_options.Limit = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Judge the evidence from a GPU server, and write one HTML report."""
    from .analyze_run import Wanted, run

    settings = Settings(
        zone=tz,
        captured_at=captured_at,
        windows=[(since, until)],
        limits=limit or (),
        site=site,
        profiles=shared_options.profile_names(profile),
        rules=rules,
    )
    wanted = Wanted(output, json, db, timeline, host, fail_on, ticket_text, redact)
    raise typer.Exit(run(shared_options.with_facts(inputs, facts), wanted, settings))


def main() -> None:
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # Evidence may hold what a console cannot show.
    try:
        _refuse_empty_values(sys.argv[1:])
        if sys.argv[1:] and (name := sys.argv[1]) in SUBCOMMANDS:
            subcommand = importlib.import_module(f"{subcommands.__name__}.{name}")
            subcommand.app(sys.argv[2:], prog_name=f"analyze {name}")
        asks_only = not sys.argv[1:] or {"--help", "--version"} & set(sys.argv)
        with (
            leaving_at_once(),
            ending_cleanly(),
            contextlib.nullcontext() if asks_only else head_start(),
        ):
            app(prog_name="analyze")
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):
            sys.exit(CLOSED_PIPE)  # Typer would say 1, which belongs to --fail-on.
        raise
    except (InquestError, OSError) as error:
        _fail(str(error))
    except Exception as error:
        if os.environ.get("GPU_INQUEST_DEBUG"):
            raise
        _fail(f"failed with {error!r:.300}; GPU_INQUEST_DEBUG=1 shows where")
    finally:
        gc.freeze()  # Collecting everything on the way out would only delay the exit.


def _refuse_empty_values(words: list[str]) -> None:
    """An empty path would mean the current folder, and so a report on the wrong evidence."""
    for before, word in itertools.pairwise(["", *words]):
        if not word or (word.startswith("--") and word.partition("=")[1:] == ("=", "")):
            option = word.rstrip("=") or before
            if option != "--fail-on":
                place = option or "the command"
                raise InquestError(f"the value after {place} is empty; is a shell variable unset?")


def _fail(message: str) -> NoReturn:
    from ...reports.text.terminal import inert

    print(inert(f"analyze: {message}"), file=sys.stderr)
    sys.exit(2)  # Exit status 1 belongs to --fail-on, so a failure of ours must not end with it.
