"""The site file and the profiles. These classes are their format: see docs/site-files.md."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ... import rules as pack
from ..base.errors import InquestError
from .ledger_terms import LedgerTerms
from .progress import Progress
from .typed_toml import Mistake, convert, nearest, parse, read_text

FORMAT = 1
SITE_RULES = "site/"


@dataclass(frozen=True, kw_only=True)
class ForHosts:
    host: list[str] | None = None

    def covers(self, host: str | None) -> bool:
        """A short name stands for the full one, and a full name for the short one."""
        if self.host is None:
            return True
        if host is None:
            return False
        short = host.split(".")[0]
        full = [name.split(".")[0] for name in self.host if short == host and "*" not in name]
        return matches([*self.host, *full], [host, short])


@dataclass(frozen=True, kw_only=True)
class Role(ForHosts):
    profile: list[str]


@dataclass(frozen=True, kw_only=True)
class Expectation(ForHosts):
    count: int
    kind: str = "gpu"
    model: str | None = None

    def __post_init__(self) -> None:
        if self.count < 1:
            raise ValueError("count must be 1 or more")


@dataclass(frozen=True, kw_only=True)
class Mute(ForHosts):
    reason: str
    rule: list[str] | None = None
    component: list[str] | None = None
    from_: date | None = None
    until: date | None = None
    owner: str | None = None
    expires: date | None = None

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("reason must say why this is expected")
        if not (self.rule or self.host or self.component or self.from_ or self.until):
            raise ValueError("it would mute everything; give a rule, host, component or time")
        if [] in (self.rule, self.host, self.component):
            raise ValueError("an empty list matches nothing")
        if any(
            day and not 1970 <= day.year <= 9998 for day in (self.from_, self.until, self.expires)
        ):
            raise ValueError("a year is out of range")
        if self.from_ and self.until and start_of(self.from_) > end_of(self.until):
            raise ValueError("from is after until")


@dataclass(frozen=True, kw_only=True)
class Site:
    format: int = FORMAT
    profile: list[str] = field(default_factory=list)
    role: list[Role] = field(default_factory=list)
    inventory: list[Expectation] = field(default_factory=list)
    thresholds: dict[str, dict[str, float]] = field(default_factory=dict)
    mute: list[Mute] = field(default_factory=list)
    ledger: LedgerTerms = field(default_factory=LedgerTerms)
    progress: Progress = field(default_factory=Progress)

    def profiles_of(self, host: str | None) -> list[str]:
        """The first role that covers the host stands in for the file's own profile."""
        return next((role.profile for role in self.role if role.covers(host)), self.profile)


@dataclass(frozen=True, kw_only=True)
class Profile:
    title: str
    signs: dict[str, str]  # A pattern for each trait that `profiles/traits.sql` gives.
    mute: list[Mute]


@cache
def profiles() -> dict[str, Profile]:
    paths = sorted((pack.PACK / "profiles").glob("*.toml"))
    return {path.stem: convert(Profile, parse(read_text(path))) for path in paths}


def read_site(path: Path, own_rules: Sequence[pack.Rule] = (), broken: Sequence[str] = ()) -> Site:
    try:
        return site_from(read_text(path), own_rules, broken)
    except Mistake as mistake:
        raise InquestError(f"{path}: {mistake}") from mistake


def site_from(text: str, own_rules: Sequence[pack.Rule] = (), broken: Sequence[str] = ()) -> Site:
    content = parse(text.replace("\xa0", " "))  # Text copied from a wiki has no-break spaces.
    # Checked first, since a later format's keys would only look like mistakes.
    if type(version := content.get("format", FORMAT)) is int and version != FORMAT:
        later = "; upgrade gpu-inquest" if version > FORMAT else ""
        raise Mistake("format", f"this version reads format {FORMAT}, not {version}{later}")
    site = convert(Site, content)
    check_profiles("profile", site.profile)
    for number, role in enumerate(site.role, 1):
        check_profiles(f"role[{number}].profile", role.profile)
    kinds = ["gpu", *pack.catalog("part_kind")["kind"].to_pylist()]
    for number, expected in enumerate(site.inventory, 1):
        _require(f"inventory[{number}].kind", expected.kind, kinds, "kind of part")

    def absent(name: str) -> bool:
        """One file serves runs with and without --rules."""
        return name in broken or (name.startswith(SITE_RULES) and not own_rules)

    ids = [*(rule.id for rule in (*pack.rules(), *own_rules)), *broken]
    for number, mute in enumerate(site.mute, 1):
        for pattern in mute.rule or ():
            if not absent(pattern) and not matches([pattern], ids):
                _require(f"mute[{number}].rule", pattern, ids, "rule")
    queries = {query.key: query for query in (*pack.all_queries(), *own_rules)}
    for name, values in site.thresholds.items():
        if not absent(name):
            _check_thresholds(name, values, queries)
    return site


def check_profiles(key: str, names: Iterable[str]) -> None:
    for name in names:
        _require(key, name, profiles(), "profile")


def _check_thresholds(name: str, values: Iterable[str], queries: dict[str, pack.Query]) -> None:
    if name in queries and not queries[name].thresholds:
        raise Mistake(f"thresholds.{name}", f"it has none of its own; see `analyze explain {name}`")
    tunable = [key for key, query in queries.items() if query.thresholds]
    _require("thresholds", name, tunable, "rule or view")
    for threshold in values:
        _require(f"thresholds.{name}", threshold, queries[name].thresholds, "threshold")


def _require(key: str, name: str, valid: Iterable[str], noun: str) -> None:
    if name not in valid:
        raise Mistake(key, f"there is no {noun} {name!r}; {nearest(name, valid)}")


def matches(patterns: Iterable[str], names: Sequence[str]) -> bool:
    return any(
        name.lower() == pattern or fnmatchcase(name.lower(), pattern)
        for pattern in (written.strip().lower() for written in patterns)
        for name in names
    )


def start_of(when: date) -> datetime:
    return _utc(when) if isinstance(when, datetime) else datetime.combine(when, time.min)


def end_of(when: date) -> datetime:
    """Reports show whole seconds, so a time copied from one includes its second."""
    last = _utc(when) if isinstance(when, datetime) else datetime.combine(when, time.max)
    return last.replace(microsecond=999_999)


def _utc(when: datetime) -> datetime:
    return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
