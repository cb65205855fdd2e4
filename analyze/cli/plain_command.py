"""Typer loads pydantic to check each value, which adds a fifth of a second to each run."""

from pathlib import Path
from typing import Any, get_type_hints

from typer.core import TyperCommand


class PlainCommand(TyperCommand):
    """For a command that takes only texts, paths and flags, which need no checking."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given, _, _ = self.make_parser(ctx).parse_args(list(args))
        params = self.get_params(ctx)
        if any(p.is_eager if given.get(str(p.name)) else p.required for p in params):
            return super().parse_args(ctx, args)  # It shows help, or says what is missing.
        ctx.params = {param.name: param.default for param in self.params}
        for name, hint in get_type_hints(self.callback).items():
            if given.get(name) is not None:
                ctx.params[name] = _typed(given[name], hint)
        return []


def _typed(value: Any, hint: object) -> object:
    if hint == list[Path]:
        return list(map(Path, value))
    return Path(value) if hint == Path | None else value
