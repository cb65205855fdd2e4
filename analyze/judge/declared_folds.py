"""Match the folds that the pack declares as data against a case's drafts."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ... import rules as pack
from ...rules.fold_format import Fold, Side, fits
from ..store.database import Record, by_capture
from .folding import Pair


def declared_pairs(
    drafts: list[Record], fold_sets: Iterable[pack.FoldSet | pack.Rule]
) -> Iterator[Pair]:
    by_rule = defaultdict(list)
    for draft in drafts:
        by_rule[draft["rule"]].append(draft)
    for fold_set in fold_sets:
        for fold in fold_set.folds:
            rules = [rule for rule in fold.gravest_first or by_rule if rule in by_rule]
            effects, causes = (
                by_capture(_fitting(side, rules, by_rule)) for side in (fold.effect, fold.cause)
            )
            for capture_id in effects:
                for effect, cause in itertools.product(effects[capture_id], causes[capture_id]):
                    if _explains(fold, cause, effect, fold_set.thresholds):
                        yield effect["draft_id"], cause["draft_id"]


def _fitting(side: Side, rules: list[str], by_rule: Mapping[str, list[Record]]) -> Iterator[Record]:
    for draft in (draft for rule in rules if fits(side.rule, rule) for draft in by_rule[rule]):
        if (
            all(
                fits(getattr(side, column), draft[column] or "")
                for column in ("verdict", "state", "component", "kind", "key")
            )
            and side.advice in (None, draft["advice"])
            and (not side.tag or any(fits(side.tag, tag or "") for tag in draft["tags"] or ()))
        ):
            yield draft


def _explains(fold: Fold, cause: Record, effect: Record, thresholds: Mapping[str, float]) -> bool:
    def is_near(time: str, window: str | None) -> bool:
        """An unknown time counts as near."""
        if not (window and cause[time] and effect[time]):
            return True
        return bool(abs(cause[time] - effect[time]).total_seconds() <= thresholds[window])

    order = fold.gravest_first
    return (
        all(_shares(what, cause, effect) for what in fold.same)
        and (not order or order.index(cause["rule"]) < order.index(effect["rule"]))
        and not (fold.active_needs_active and effect["state"] == "active" != cause["state"])
        and is_near("first_at", fold.starts_within)
        and is_near("last_at", fold.ends_within)
    )


def _shares(what: str, cause: Record, effect: Record) -> bool:
    match what:
        case "part":
            return bool(cause["component"] == effect["component"])
        case "part_or_host":
            return cause["component"] in (effect["component"], "host")
        case "event":
            return not set(cause["event_ids"] or ()).isdisjoint(effect["event_ids"] or ())
    return bool(cause[what] == effect[what])
