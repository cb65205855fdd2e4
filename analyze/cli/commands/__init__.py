"""`analyze NAME` runs the `app` of the module NAME here, so adding one edits no list."""

import typer


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
