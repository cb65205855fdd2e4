"""Which parsers recognise a text. Signatures are tried many at a time."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..base.linear_regex import linear, linear_set
from ..inputs.text import Chunk
from ..parsers import PARSERS, Parser

DOCUMENT_PARSERS = [parser for parser in PARSERS if parser.read_document or parser.list_start]
DOCUMENTATION = re.compile(
    r"(?:^|/)(?:(?:README|CHANGELOG|NEWS|LICENSE|NOTICE)(?:\.\w+)?|docs?/.*\.(?:md|html?))$"
    r"|\.(?:rst|adoc|[1-8]\.man)$"
)
PROGRAM = re.compile(r"\.(?:py|sh|bash|c|cc|cpp|cu|h|go|rs|js|ts|java|rb|pl|sql|patch|diff|j2)$")
SETTINGS = re.compile(r"\.(?:conf|cfg|ini|rules|tf)$")
# Alert rules and node-problem-detector's patterns, in YAML or JSON.
MONITOR_SETTINGS = rb'(?m)^\s*(?:- alert: |"logPath": |kind: (?:ConfigMap|PrometheusRule)$)'
FEW_PARSERS = 12  # Up to this many are cheaper one by one than building the automata for all.
SIGNATURE_SETS = 4


def matching_parsers(chunk: Chunk, among: Sequence[Parser] = PARSERS) -> set[Parser]:
    if len(among) <= FEW_PARSERS or not chunk.data:
        return {parser for parser in among if chunk.data and parser.matches(chunk)}
    found = {parser for parser in PARSERS if parser.quick_signature and parser.matches(chunk)}
    for parsers, signatures in _signature_sets():
        matched = signatures.Match(chunk.data)
        if matched is None:  # Even the empty pattern failed, so the set ran out of memory.
            found.update(parser for parser in parsers if parser.matches(chunk))
        else:
            found.update(parsers[index - 1] for index in matched if index)
    return found


@cache
def _signature_sets() -> list[tuple[list[Parser], Any]]:
    """One automaton for all has so many states that varied text takes seconds for a megabyte."""
    short = [parser for parser in PARSERS if not parser.quick_signature]
    groups = (short[start::SIGNATURE_SETS] for start in range(SIGNATURE_SETS))
    return [(group, linear_set(["", *(f"(?m){p.signature}" for p in group)])) for group in groups]


def parsers_for_title(title: str) -> list[Parser]:
    """The parsers of a bug report's section, or of the host file at this path."""
    if not _any_title().search(title):
        return []
    return [parser for parser in PARSERS if parser.sections and re.search(parser.sections, title)]


@cache
def _any_title() -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{p.sections})" for p in PARSERS if p.sections))


def why_only_a_mention(path: str) -> str | None:
    """Why a file is no evidence, if so: manuals and programs name errors that never happened."""
    if DOCUMENTATION.search(path):
        return "it is documentation"
    return "it is a program" if PROGRAM.search(path) else None


def holds_settings(path: str, start: Chunk) -> bool:
    return bool(SETTINGS.search(path) or linear(MONITOR_SETTINGS).search(start.data[:4096]))
