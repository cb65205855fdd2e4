"""Which findings are expected on a host, by its profiles and by the site file's mutes."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from ... import rules as pack
from ..base.values import pci_address
from ..store.database import Database, Record, by_capture
from ..tables.site import HostProfile, SiteMute
from .models import start_of
from .site_file import Mute, Site, end_of, matches, profiles

LAST_EVENTS = """
FROM capture
LEFT JOIN (SELECT capture_id, max(last_at) AS last_event_at FROM event GROUP BY ALL)
    USING (capture_id)
"""


def mark_expected(
    database: Database, drafts: list[Record], site: Site, cli_profiles: Sequence[str]
) -> dict[int, str]:
    """The reason for each expected draft, by id. Also stores each mute's and profile's status."""
    (traits_query,) = pack.queries("profiles")
    traits = by_capture(database.query(traits_query.sql))
    drafts_by_capture = by_capture(drafts)
    reasons: dict[int, str] = {}
    for capture in database.query(LAST_EVENTS if site.mute else "FROM capture"):
        capture_id = capture["capture_id"]
        present = [draft for draft in drafts_by_capture[capture_id] if not draft["departed"]]
        applied = cli_profiles or site.profiles_of(capture["host"])
        mutes = list(_apply_mutes(site.mute, capture, present, reasons))
        host_profiles = list(_apply_profiles(applied, traits[capture_id], present, reasons))
        database.add((capture_id,), [*mutes, *host_profiles])
    return reasons


def _apply_mutes(
    mutes: list[Mute], capture: Record, drafts: list[Record], reasons: dict[int, str]
) -> Iterator[SiteMute]:
    for position, mute in enumerate(mutes, 1):
        if capture["host"] and not mute.covers(capture["host"]):
            continue
        matched = [draft for draft in drafts if _matches(mute, draft, capture["collected_at"])]
        allowed = [d for d in matched if d["verdict"] != "replace" or _names_rule_and_part(mute, d)]
        suspended = _why_suspended(mute, capture)
        for draft in () if suspended else allowed:
            reasons.setdefault(draft["draft_id"], _reason(mute))
        outcome = "too_broad" if len(allowed) < len(matched) else "applied" if matched else "unused"
        expires_at = end_of(mute.expires).replace(microsecond=0) if mute.expires else None
        status = suspended or outcome
        yield SiteMute(
            position, _scope(mute), mute.reason, mute.owner, expires_at, status, len(matched)
        )


def _apply_profiles(
    applied: Sequence[str], traits: list[Record], drafts: list[Record], reasons: dict[int, str]
) -> Iterator[HostProfile]:
    # Applied profiles go first, so that a suggested one counts only the findings that it adds.
    for name, profile in sorted(profiles().items(), key=lambda item: item[0] not in applied):
        signs = (
            (trait["doubt"], trait["basis"])
            for trait in traits
            if re.fullmatch(profile.signs.get(trait["trait"], "(?!)"), trait["value"] or "")
        )
        doubt, basis = min(signs, default=(None, None))
        marked = {
            draft["draft_id"]: f"{mute.reason} (profile {name})"
            for mute in profile.mute
            for draft in drafts
            if draft["verdict"] != "replace"
            and draft["draft_id"] not in reasons
            and _matches(mute, draft, None)
        }
        if name in applied:
            reasons |= marked
        if name in applied or basis:
            yield HostProfile(name, profile.title, name in applied, basis, doubt, len(marked))


def _why_suspended(mute: Mute, capture: Record) -> str | None:
    """A mute applies only if the evidence proves its host and date, lest it hide a fault."""
    if mute.expires:
        latest = capture["collected_at"] or capture["last_event_at"]
        if latest and latest > end_of(mute.expires):
            return "expired"
        if not capture["collected_at"]:
            return "undated"
    return None if mute.covers(capture["host"]) else "unnamed_host"


def _matches(mute: Mute, draft: Record, captured_at: datetime | None) -> bool:
    if mute.rule and not matches(mute.rule, [draft["rule"]]):
        return False
    if mute.component and not matches(_components(mute), _part_names(draft)):
        return False
    if not (mute.from_ or mute.until):
        return True
    # A finding must lie wholly inside the window. One with no events is dated by the capture.
    first: datetime | None = draft["first_at"] or captured_at
    if first is None or draft["has_undated_event"]:
        return False
    return (not mute.from_ or start_of(mute.from_) <= first) and (
        not mute.until or (draft["last_at"] or first) <= end_of(mute.until)
    )


def _names_rule_and_part(mute: Mute, draft: Record) -> bool:
    """Whether it names both without wildcards, as it must to mute a `replace`."""
    unique_names = {name.lower() for name in (draft["serial"], draft["uuid"]) if name}
    if mute.host and not any(set(host) & set("*?[") for host in mute.host):
        # A name such as /dev/sda is unique only on a named host.
        unique_names = {name.lower() for name in _part_names(draft)}
    return draft["rule"] in (mute.rule or ()) and any(
        c.lower() in unique_names for c in _components(mute)
    )


def _components(mute: Mute) -> list[str]:
    return [pci_address(name) or name for name in mute.component or ()]


def _part_names(draft: Record) -> list[str]:
    names = [draft[column] for column in ("component", "address", "uuid", "serial")]
    return [name for name in (*names, draft["component"].partition("/")[2]) if name]


def _reason(mute: Mute) -> str:
    terms = ["site file"]
    terms += [f"owner {mute.owner}"] if mute.owner else []
    terms += [f"expires {_format_time(mute.expires)}"] if mute.expires else []
    return f"{mute.reason.strip()} ({', '.join(terms)})"


def _scope(mute: Mute) -> str:
    lists = {"rule": mute.rule, "host": mute.host, "component": mute.component}
    times = {"from": mute.from_, "until": mute.until}
    terms = [f"{key} {' or '.join(names)}" for key, names in lists.items() if names]
    return ", ".join(terms + [f"{key} {_format_time(when)}" for key, when in times.items() if when])


def _format_time(when: date) -> str:
    return f"{start_of(when):%Y-%m-%d %H:%M:%S} UTC" if isinstance(when, datetime) else str(when)
