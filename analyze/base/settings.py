"""What the operator adds to the evidence."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path


def _show_nothing(_: str) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Settings:
    ignored: Collection[Path] = ()  # Our own outputs, which may lie inside an input folder.
    zone: str | None = None  # The host's, as a name or an offset.
    captured_at: str | None = None
    # Since and until for each group of inputs; the last serves any that follow.
    windows: Sequence[tuple[str | None, str | None]] = ()
    limits: Sequence[str] = ()  # Each is NAME=VALUE.
    site: Path | None = None
    profiles: Sequence[str] = ()
    rules: Path | None = None  # A folder of the site's own.
    whole_logs: bool = False  # An excerpt stands for a whole log, as in a rule's cases.
    runs_every_query: bool = False  # Even those that are known to find nothing.
    show_progress: Callable[[str], None] = field(default=_show_nothing, compare=False)


DEFAULTS = Settings()
