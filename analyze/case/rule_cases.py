"""Run the cases that stand beside each rule. Their raw text passes through the real parsers."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from ...rules import Rule
from ..base.errors import InquestError
from ..base.settings import Settings
from ..inputs.encoding import read_text
from ..site.models import Model, OneOrMore, nearest, parse_toml, validated
from ..site.own_rules import read_rules
from ..store.database import Record
from .stages import open_case

FINDINGS = """
SELECT finding.* REPLACE (cause.rule AS caused_by), (
    SELECT list(text ORDER BY heading, position, text) FROM finding_note AS note
    WHERE (note.capture_id, note.finding_id) = (finding.capture_id, finding.finding_id)) AS notes
FROM finding
LEFT JOIN finding AS cause
    ON (cause.capture_id, cause.finding_id) = (finding.capture_id, finding.caused_by)
ORDER BY finding.component, finding.rank
"""


class CaseTable(Model):
    """One table in a rule's file of cases."""

    status: Literal["fired", "clear", "not_applicable", "no_evidence"]
    text: str = ""
    files: dict[str, str] = Field(default_factory=dict)
    findings: OneOrMore[dict[str, Any]] = Field(default_factory=list)
    site: str = ""  # The text of a site file.


class RuleCase(CaseTable):
    rule: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.rule}:{self.name}"


def cases_of(rule: Rule) -> list[RuleCase]:
    try:
        return [
            RuleCase(rule=rule.id, name=name, **dict(validated(CaseTable, table, name)))
            for name, table in parse_toml(read_text(rule.test_path)).items()
        ]
    except InquestError as error:
        raise InquestError(f"{rule.test_path}: {error}") from error


def check_folder(folder: Path) -> dict[str, list[str]]:
    """What is wrong with each of a site's cases. A rule that has none fails."""
    rules, broken = read_rules(folder)
    results = {rule: [f"the rule is broken: {problem}"] for rule, problem in broken}
    cases = []
    for rule in rules:
        try:
            own = cases_of(rule) if rule.test_path.exists() else []
        except InquestError as error:
            results[rule.id] = [str(error)]
            continue
        if not own:
            results[rule.id] = [f"it has no cases; write them in {rule.test_path}"]
        cases += own
    return dict(sorted((results | run_cases(cases, folder)).items()))


def run_cases(cases: Sequence[RuleCase], own_rules: Path | None = None) -> dict[str, list[str]]:
    """What is wrong with each case, by its id."""
    by_site = defaultdict(list)
    for case in cases:
        by_site[case.site].append(case)
    problems: dict[str, list[str]] = {}
    for together in by_site.values():
        problems |= _run_bisecting(together, own_rules)
    return {case.id: problems[case.id] for case in cases}


def _run_bisecting(cases: list[RuleCase], own_rules: Path | None) -> dict[str, list[str]]:
    """One case that cannot be read stops a whole run, so halve the run until it stands alone."""
    try:
        return _run_together(cases, own_rules)
    except InquestError as error:
        if len(cases) == 1:
            return {cases[0].id: [str(error)]}
    half = len(cases) // 2
    return _run_bisecting(cases[:half], own_rules) | _run_bisecting(cases[half:], own_rules)


def _run_together(cases: list[RuleCase], own_rules: Path | None) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [_write(case, Path(scratch, str(number))) for number, case in enumerate(cases)]
        site = Path(scratch, "site.toml")
        site.write_text(cases[0].site, encoding="utf-8")
        settings = Settings(site=site, rules=own_rules, whole_logs=True)
        with open_case([[folder] for folder in folders], settings) as database:
            findings = database.query(FINDINGS)
            coverage = {(r["capture_id"], r["rule"]): r for r in database.query("FROM coverage")}
            broken = {row["rule"]: row["problem"] for row in database.query("FROM broken_rule")}
    problems = {}
    for capture_id, case in enumerate(cases, 1):
        found = [f for f in findings if (f["capture_id"], f["rule"]) == (capture_id, case.rule)]
        problems[case.id] = (
            [f"the rule is broken: {broken[case.rule]}"]
            if case.rule in broken
            else list(_compare(case, coverage[capture_id, case.rule], found))
        )
    return problems


def _write(case: RuleCase, folder: Path) -> Path:
    folder.mkdir()
    for name, text in (case.files | ({"input.txt": case.text} if case.text else {})).items():
        (folder / Path(name).name).write_bytes(text.encode())
    return folder


def _compare(case: RuleCase, coverage: Record, found: list[Record]) -> Iterator[str]:
    if (status := coverage["status"]) != case.status:
        reason = f" ({coverage['reason']})" if status == "no_evidence" else ""
        yield f"status is {status}{reason}, expected {case.status}"
    if len(found) != len(case.findings):
        yield f"found {[finding['summary'] for finding in found]}, expected {len(case.findings)}"
        return
    for finding, expected in zip(found, case.findings, strict=True):
        # A case that names no cause expects none.
        for column, value in ({"caused_by": None} | expected).items():
            if column not in finding:
                yield f"a finding has no {column!r}; {nearest(column, finding)}"
            elif finding[column] != value:
                yield f"{column} is {finding[column]!r}, expected {value!r}"
