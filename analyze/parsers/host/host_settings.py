"""The settings of sshd and of automatic updates, from their files or from the tools' own dumps."""

import re
from collections.abc import Iterator

from ...base.linear_regex import linear
from ...tables.schema import Row
from ...tables.upkeep import HostSetting
from .. import parser
from ..document import Document
from .host_files import HEADING

SSHD_KEYS = (
    "permitrootlogin|passwordauthentication|permitemptypasswords|authenticationmethods|usepam"
    "|(?:kbdinteractive|challengeresponse)authentication"
)
SSHD = rf"^[ \t]*((?i:{SSHD_KEYS}))[ \t=]+\"?([\w,: -]+)\"?\s*(?:#.*)?$"
APT = r'^[ \t]*APT::Periodic::(Enable|Unattended-Upgrade)[ \t]+"(\w*)"'
DNF = r"^(apply_updates) *= *(\w+)"


@parser("sshd", SSHD, sections=r"^/etc/ssh/sshd_config(\.d/[^/]+\.conf)?$")
def sshd(document: Document) -> Iterator[Row]:
    matched = None
    for number, text, path in _with_paths(document):
        if re.match(r"(?i)\s*(?:Match|Host)\s", text):
            matched = path  # The rest of this file holds for some connections only.
        # The client's file has some of the same keys, and sshd reads no backup.
        unread = re.search(r"\bssh_config|\.ssh/|sshd_config[.-](?!d/.*\.conf$|txt$)", path)
        if path != matched and not unread and (setting := linear(SSHD).match(text)):
            tool = "sshd_config.d" if "sshd_config.d/" in path else "sshd_config"
            if setting[1].islower() and "sshd_config" not in path:
                tool = "sshd"  # `sshd -T` prints what is in force, in lower case.
            yield HostSetting(number, tool, setting[1].lower(), setting[2].strip().lower())


@parser("update_settings", f"{APT}|{DNF}", sections=r"^/etc/(apt/apt\.conf|dnf/automatic)")
def updates(document: Document) -> Iterator[Row]:
    for number, text, path in _with_paths(document):
        if re.search(r"\.(?:bak|orig|disabled|dpkg-\w+|ucf-\w+|rpmnew|rpmsave)$", path):
            continue
        if setting := re.match(APT, text) or re.match(DNF, text):
            tool = "dnf" if setting[1] == "apply_updates" else "apt"
            yield HostSetting(number, tool, setting[1].lower(), setting[2].lower())


def _with_paths(document: Document) -> Iterator[tuple[int, str, str]]:
    path = document.hint
    for number, text in document:
        if heading := HEADING.fullmatch(text):
            path = heading["path"] or path
        yield number, text, path
