"""`analyze NAME` runs the `app` of the module NAME here, so adding one edits no list."""

import pkgutil

import typer

DEFAULT = "analyze"  # It runs when the first word names no subcommand.
SUBCOMMANDS = [module.name for module in pkgutil.iter_modules(__path__) if module.name != DEFAULT]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
