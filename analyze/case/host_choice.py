"""Which host to report on, when an input tells of several."""

from ...reports.case_reader import CaseReader
from ..base.errors import InquestError
from ..store.database import Database


def choose_host(database: Database, wanted: str | None) -> CaseReader:
    """The named host, or else the one that most needs attention."""
    hosts = CaseReader(database.connection).hosts
    if wanted is not None:
        names = [(host["host"] or "").lower() for host in hosts]
        short = [name.split(".")[0] for name in names]
        if wanted.lower() in names:
            hosts = [hosts[names.index(wanted.lower())]]
        elif short.count(wanted.lower().split(".")[0]) == 1:
            hosts = [hosts[short.index(wanted.lower().split(".")[0])]]
        else:
            known = ", ".join(sorted(filter(None, names))[:50]) or "it names none"
            raise InquestError(f"--host: {wanted!r} is not one of the input's hosts ({known})")
    return CaseReader(database.connection, hosts[0]["capture_id"])
