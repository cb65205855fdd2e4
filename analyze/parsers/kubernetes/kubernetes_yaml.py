"""kubectl's YAML as the same `Node` values that its JSON gives."""

import re
from collections.abc import Iterator

import yaml

from ...tables.sources import ParseIssue
from ..document import Document, Node

TOP_LINE = re.compile(r"[a-z]\w*:(?: |$)|- ")
PLAIN_VALUES = {"null": None, "~": None, "": None, "true": True, "false": False}
MAX_DEPTH = 50


def yaml_documents(document: Document) -> Iterator[Node | ParseIssue]:
    for first_line, text in _blocks(document):
        places: dict[str, int] = {}
        top: list[object] = []
        try:
            _build(text, first_line, top, places)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            yield ParseIssue(first_line + (mark.line if mark else 0), "its YAML is malformed")
        if top:  # What came before an error still holds.
            yield Node(top[0], "", places)


def _blocks(document: Document) -> Iterator[tuple[int, str]]:
    """Each run of YAML between prompts, separators or other output."""
    block: list[str] = []
    first_line, keys = 0, set[str]()
    for number, text in enumerate([*document.text.split("\n"), "---"], document.first_line):
        top = TOP_LINE.match(text)
        repeated = top and top[0] != "- " and top[0] in keys
        if block and (repeated or not (top or not text or text[0] in " #")):
            if any(key.startswith(("kind", "items", "- ")) for key in keys):
                yield first_line, "\n".join(block)
            block, keys = [], set()
        if top:
            keys.add(top[0])
        if block or top:
            first_line = first_line if block else number
            block.append(text)


def _build(text: str, first_line: int, top: list[object], places: dict[str, int]) -> None:
    """Build from parser events, so that no tag runs code and no alias multiplies."""
    open_nodes: list[tuple[list[object] | dict[str, object], str]] = [(top, "")]
    key: str | None = None
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        parent, folder = open_nodes[-1]
        value: object = None
        if isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        if isinstance(event, yaml.ScalarEvent):
            if isinstance(parent, dict) and key is None:
                key = event.value
                continue
            value = event.value if event.style else PLAIN_VALUES.get(event.value, event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            value = {} if isinstance(event, yaml.MappingStartEvent) else []
        if isinstance(parent, dict):
            parent[key or ""] = value
            step, key = (key or "").replace("~", "~0").replace("/", "~1"), None
        else:
            step = str(len(parent))
            parent.append(value)
        pointer = "" if parent is top else f"{folder}/{step}"
        places[pointer] = first_line + (event.start_mark.line if event.start_mark else 0)
        if isinstance(value, dict | list):
            if len(open_nodes) > MAX_DEPTH:
                raise yaml.YAMLError("nested too deeply")
            open_nodes.append((value, pointer))
