"""The rule pack as one site runs it: with its own rules, its thresholds and its expectations."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import duckdb

from ... import rules as pack
from ...rules.checks import pack_mistakes
from ..base.errors import InquestError
from ..base.settings import Settings
from ..store.database import Database
from ..tables.metrics import SiteProgress
from ..tables.site import BrokenRule, ExpectedPart, SiteThreshold
from .own_rules import read_rules
from .site_file import Site, check_profiles, read_site

AnyQuery = TypeVar("AnyQuery", bound=pack.Query)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Policy:
    site: Site = field(default_factory=Site)
    profiles: Sequence[str] = ()  # From the command line, where they replace the site file's.
    own_rules: Sequence[pack.Rule] = ()
    broken: Sequence[BrokenRule] = ()

    def tuned(self, query: AnyQuery) -> AnyQuery:
        if values := self.site.thresholds.get(query.key):
            return replace(query, thresholds=query.thresholds | values)
        return query

    def sql_of(self, query: pack.Query) -> str:
        """With its thresholds written in place, since DuckDB plans one with parameters twice."""
        thresholds = self.tuned(query).thresholds

        def literal(name: re.Match[str]) -> str:
            if (value := thresholds.get(name[1])) is None:
                return name[0]
            return f"({value:d})" if isinstance(value, int) else f"('{float(value)}'::DOUBLE)"

        return re.sub(r"\$(\w+)", literal, query.sql)

    def run(self, execute: Callable[[str], Result], lead: str, query: pack.Query) -> Result:
        """Run `lead FROM (query)`. A failure is blamed on the site's thresholds, if it set any."""
        try:
            return execute(f"{lead} FROM ({self.sql_of(query)}\n)")
        except duckdb.Error as error:
            if query.key not in self.site.thresholds:
                raise
            problem = str(error).partition("\n")[0]
            raise InquestError(f"thresholds.{query.key}: it fails with these: {problem}") from error

    def record(self, database: Database) -> None:
        """Put what the site states where rules and reports can read it."""
        if metric := self.site.progress.metric:
            database.add((), [SiteProgress(metric, self.site.progress.kind)])
        for query in (*pack.all_queries(), *self.own_rules):
            for name, value in self.site.thresholds.get(query.key, {}).items():
                default = str(query.thresholds[name])
                database.add((), [SiteThreshold(query.key, name, str(value), default)])
        for capture in database.query("FROM capture") if self.site.inventory else ():
            parts = [
                ExpectedPart(position, expected.kind, expected.model, expected.count)
                for position, expected in enumerate(self.site.inventory, 1)
                if expected.covers(capture["host"])
            ]
            database.add((capture["capture_id"],), parts)


def read_policy(settings: Settings) -> Policy:
    if mistakes := pack_mistakes():
        raise InquestError(f"the rule pack has a mistake: {mistakes[0]}")
    check_profiles("--profile", settings.profiles)
    own_rules, broken = read_rules(settings.rules) if settings.rules else ([], [])
    site = Site()
    if settings.site:
        site = read_site(settings.site, own_rules, [rule.rule for rule in broken])
    return Policy(site, settings.profiles, own_rules, broken)
