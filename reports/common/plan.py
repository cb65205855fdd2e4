"""Fit the rule pack's remedies (catalogs/remedy*.tsv) to one host's findings."""

import itertools
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..case_reader import CaseReader, Record, roots_of

MOST_NAMED_PARTS = 3
MOST_TICKET_FAULTS = 10
RESTARTED = "The host has restarted since"
PROOFS = "FROM remedy_proof WHERE capture_id = $capture ORDER BY ALL"


class Step(NamedTuple):
    step: str
    title: str
    detail: str | None
    commands: list[str]  # Quoted for a shell.
    message: str | None  # Text to send.
    done: str | None  # What shows that it is done.
    findings: list[str]


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    can_take_work: bool | None
    reason: str
    next_action: str | None

    def covers(self, finding_id: str) -> bool:
        return any(finding_id in step.findings for step in self.steps)


def make_plan(case: CaseReader) -> Plan:
    counted = [finding for finding in case.findings if finding["counted"]]
    remedies = case.rows("FROM remedy ORDER BY position") if counted else []
    calls = [finding | {"remedy": _remedy(finding, remedies)} for finding in counted]
    # Mending a cause does not reset the GPU that it brought down.
    causes = {call["finding_id"] for call in calls if "effects" in _words(call["remedy"]["wants"])}
    roots = roots_of(case.findings)
    calls += [
        effect | {"remedy": _remedy(effect, remedies)}
        for effect in case.findings
        if effect["caused_by"] and effect["verdict"] == "reset"
        if roots[effect["finding_id"]]["finding_id"] in causes
    ]
    steps = list(_steps(case, [call for call in calls if call["remedy"]["wants"]]))
    return Plan(steps, *_takes_work(case, calls), _next_action(case, steps))


def _remedy(finding: Record, remedies: list[Record]) -> Record:
    words = " ".join(finding[name] for name in ("verdict", "severity", "state", "kind", "rule"))
    return next(remedy for remedy in remedies if re.fullmatch(remedy["fits"], words))


def _takes_work(case: CaseReader, calls: list[Record]) -> tuple[bool | None, str]:
    def first(answer: str) -> Record | None:
        return next((call for call in calls if call["remedy"]["takes_work"] == answer), None)

    if call := first("no"):
        return False, f"Not until the fault on {call['label']} is dealt with"
    if call := first("unknown"):
        return None, call["remedy"]["reason"]
    gaps = [row for row in case.coverage if row["essential"] and row["status"] == "no_evidence"]
    if gaps:
        return None, f"{gaps[0]['label']} were not checked"
    if "gpus_read" not in case.traits:
        return None, "No GPU's state was read"
    reasons = (call["remedy"]["reason"] for call in calls)
    return True, next(filter(None, reasons), "Nothing that was checked stands in the way")


def _next_action(case: CaseReader, steps: list[Step]) -> str | None:
    if not (lead := case.lead):
        return None
    if any(step.message and lead["finding_id"] in step.findings for step in steps):
        return (
            "Move work off this machine and open a ticket with its provider, who alone can reach "
            "the hardware. The plan has the text to send."
        )
    if lead["state"] == "untested" and lead["verdict"] != "replace":
        needs_test = lead["kind"] == "gpu" and lead["verdict"] == "reset"
        action = "Test the GPU under load before trusting it." if needs_test else lead["action"]
        return f"{RESTARTED}, and nothing here shows that the fault is gone. {action}"
    return str(lead["action"])


def _steps(case: CaseReader, calls: list[Record]) -> Iterator[Step]:
    if not calls:
        return
    proofs = case.rows(PROOFS)
    rows = case.rows("FROM remedy_step ORDER BY position")
    for _, variants in itertools.groupby(rows, lambda row: row["step"]):
        fitting = [(row, [call for call in calls if _fits(case, row, call)]) for row in variants]
        served = list({c["finding_id"]: c for _, fit in fitting for c in fit}.values())
        if not served:
            continue
        # A variant that only finished work calls for must not stand in for one that is still due.
        due = [row for row, fit in fitting if not all(_proof(row, call, proofs) for call in fit)]
        row = due[0] if due else next(row for row, fit in fitting if fit)
        groups: dict[str, list[Record]] = {}
        for call in served:
            groups.setdefault(call["action"] if row["title"] == "{action}" else "", []).append(call)
        yield from (_step(case, row, group, proofs) for group in groups.values())


def _fits(case: CaseReader, row: Record, call: Record) -> bool:
    traits = case.traits.union(case.places.get(call["component"], {}).get("traits", ()))
    return bool(
        _words(row["wanted_by"]) & _words(call["remedy"]["wants"])
        and _words(row["needs"]) <= traits
        and not _words(row["unless"]) & traits
    )


def _step(case: CaseReader, row: Record, calls: list[Record], proofs: list[Record]) -> Step:
    shown = [_proof(row, call, proofs) for call in calls]
    due = [call for call, proof in zip(calls, shown, strict=True) if not proof] or calls
    parts = _listed(list(dict.fromkeys(call["label"] for call in due)))
    is_own = row["title"] == "{action}"
    commands = (
        command
        for template in (row["commands"].split(" ;; ") if row["commands"] else ())
        for call in due
        for command in (call["commands"] if is_own else [_fill(template, case, call)])
    )
    return Step(
        step=row["step"],
        title=f"See to {parts}" if is_own else row["title"].format(parts=parts),
        detail=due[0]["action"] if is_own else row["detail"],
        commands=list(dict.fromkeys(commands)),
        message=_ticket(case, calls) if row["step"] == "ticket" else None,
        done=shown[0] if all(shown) else None,
        findings=[call["finding_id"] for call in calls],
    )


def _proof(row: Record, call: Record, proofs: list[Record]) -> str | None:
    kinds = _words(row["done_by"])
    for proof in proofs:
        is_about = proof["kind"] in kinds and proof["component"] in ("host", call["component"])
        done_at, last_at = proof["done_at"], call["last_at"]
        if is_about and (not done_at or (last_at and last_at < done_at)):
            return str(proof["basis"])
    return RESTARTED if "restart" in kinds and call["state"] == "untested" else None


def _fill(template: str, case: CaseReader, call: Record) -> str:
    part = case.parts[call["component"]]
    return template.format(
        node=shell_word(case.platform["node"], "NODE"),
        gpu=shell_word(part["address"] or part["uuid"], "GPU_ID"),
        reason=shlex.quote(f"gpu-inquest: {case.capture['verdict']}"),
    )


def shell_word(name: str | None, stand_in: str) -> str:
    """Quotes do not stop a name from being read as an option, or a terminal from obeying it."""
    return shlex.quote(name) if name and name.isprintable() and name[0] != "-" else stand_in


def _ticket(case: CaseReader, calls: list[Record]) -> str:
    platform = case.platform
    lines = [f"Provider: {platform['provider']}"] if platform["provider"] else []
    lines.append(f"Instance id: {platform['instance_id'] or 'not in this evidence; please add it'}")
    for call in calls[:MOST_TICKET_FAULTS]:
        part = case.parts[call["component"]]
        lines.append(f"Fault: {call['label']}: {call['summary']}")
        names = {"Model": part["model"], "UUID": part["uuid"], "Serial": part["serial"]}
        times = {"First seen": call["first_at"], "Last seen": call["last_at"]}
        if not call["first_at"]:
            times = {"Present at": case.capture["collected_at"]}
        doubt = " (year or zone inferred)" if call["inferred"] else ""
        names |= {name: f"{at:%Y-%m-%d %H:%M:%S} UTC{doubt}" for name, at in times.items() if at}
        lines += [f"  {name}: {value}" for name, value in names.items() if value]
    if more := len(calls[MOST_TICKET_FAULTS:]):
        lines.append(f"And {more} more in the report.")
    return "\n".join(lines)


def _listed(labels: list[str]) -> str:
    if len(labels) > MOST_NAMED_PARTS:
        return f"{', '.join(labels[:2])} and {len(labels) - 2} more"
    return " and ".join(filter(None, (", ".join(labels[:-1]), labels[-1])))


def _words(text: str | None) -> set[str]:
    return set((text or "").split())
