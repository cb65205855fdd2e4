"""The simple layouts: our own bundle's, nvdebug's, and files in no known tree."""

import re

from .base import LOOSE, MISLEADING_LOG, NOTED, PARSED, Layout, Place, Role

HOST_TREE = re.compile(r"(?:^|/)((?:proc|sys|etc|usr/(?:share|src|include|lib))/.*)")
# What may follow `proc/` or `sys/` in a folder that someone named so by chance.
SAVED_OUTPUT = re.compile(r"(?:proc|sys|etc)/.*\.(?:txt|log|out|json|csv|prom|gz|tgz|xz|zip|zst)$")
NVSENTINEL = re.compile(r"(?:^|/)([^/]+)/([^/]+)/nvidia-bug-report-\1-\2\.log(?:\.gz)?$")


class Unknown(Layout):
    def role(self, name: str) -> Role:
        tree = HOST_TREE.search(name)
        if not tree or SAVED_OUTPUT.match(tree[1]):
            return LOOSE
        return Role(parsed=tree[1].startswith(("proc/", "sys/")), host_path=f"/{tree[1]}")

    def place(self, name: str) -> Place | None:
        report = NVSENTINEL.search(name)
        return Place(report[1]) if report else None


class OwnBundle(Layout):
    kind = "bundle"
    is_of_one_host = True

    def role(self, name: str) -> Role:
        # Every file is opened, since each has a checksum.
        return NOTED if MISLEADING_LOG.search(name) else PARSED


class Nvdebug(Layout):
    kind = "nvdebug"
    marker = r"Execution_Summary_Report\.txt$"
    top_folder = r"nvdebug_logs_[^/!]*/"

    def role(self, name: str) -> Role:
        return PARSED if self.place(name) and not MISLEADING_LOG.search(name) else LOOSE

    def place(self, name: str) -> Place | None:
        device = re.search(r"(?:^|/)([^/]+)/(?:host|ipmi|redfish|ssh)/", name)
        return Place(device[1], is_label=True) if device else None
