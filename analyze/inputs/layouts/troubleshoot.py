"""A troubleshoot support bundle: a cluster's resources, and what its spec ran on each host."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...base import values
from ...tables.sources import HostReading, Source
from .. import commands
from .base import LOOSE, MISLEADING_LOG, NOTED, PARSED, SKIPPED, Layout, Place, Role

COLLECTORS = "system|run-host|journald"
# A remote collection puts the node's name above or below the collector's, by version.
NODE_FOLDER = re.compile(
    rf"host-collectors/(?:(?!(?:{COLLECTORS})/)([^/]+)/(?:{COLLECTORS})/|system/([^/]+)/)"
)
EVIDENCE = re.compile(r"cluster-resources/(nodes\.json|(pods|events)/(?!.*-errors\.json$).*)")
OTHER = re.compile(
    r"version\.yaml|analysis\.json|(execution-data|cluster-info|cluster-resources)/.*"
    r"|host-collectors/([^/]+/)?system/.*|host-collectors/.*-stderr\.txt"
)


class Troubleshoot(Layout):
    kind = "troubleshoot"
    marker = r"(?:cluster-resources|cluster-info|host-collectors)/"
    top_folder = r"support-bundle-\d{4}-[^/!]*/"

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._notes: dict[str, dict[str, Any]] = {}

    def role(self, name: str) -> Role:
        if name.startswith("host-collectors/") and name.endswith("info.json"):
            return NOTED
        if EVIDENCE.fullmatch(name):
            return PARSED
        if OTHER.fullmatch(name):
            return SKIPPED
        if "/" in name:  # The spec's author names the other folders.
            return SKIPPED if MISLEADING_LOG.search(name) else PARSED
        return LOOSE

    def place(self, name: str) -> Place | None:
        folder = NODE_FOLDER.match(name)
        if folder:
            return Place(folder[1] or folder[2])
        # Copied files and run-host output may lie under a node's name too.
        nodes = {node for note in self._notes if (node := self._node_of(note))}
        return next((Place(part) for part in name.split("/")[1:3] if part in nodes), None)

    def note(self, name: str, text: str) -> None:
        try:
            self._notes[name] = dict(json.loads(text))
        except (ValueError, TypeError, RecursionError):
            return

    def headers(self) -> Iterator[tuple[str, HostReading]]:
        for name, note in sorted(self._notes.items()):
            if name.endswith("/hostos_info.json"):
                host, kernel = (
                    values.name(str(note.get(k, ""))) for k in ("name", "kernelVersion")
                )
                folder = name.removesuffix("hostos_info.json").removesuffix("system/")
                yield folder, HostReading(self._node_of(name) or host, kernel)

    def amend(self, name: str, source: Source) -> Source:
        run = self._notes.get(name.removesuffix(".txt") + "-info.json")
        if not run:
            return source
        command, exit_code = str(run.get("command", "")), str(run.get("exitCode", "0"))
        return commands.with_exit_code(source, command, values.integer(exit_code) or 0)

    @staticmethod
    def _node_of(name: str) -> str | None:
        folder = NODE_FOLDER.match(name)
        return folder and (folder[1] or folder[2])
