"""The file that says what each stand-in stands for. It stays with the operator."""

import itertools
import json
from pathlib import Path

from ...bundle import __version__
from ..redaction.redactor import Redactor
from .outputs import beside, replacing


def map_path(output: Path) -> Path:
    return beside(output, ".private-map.json") or Path("redacted.private-map.json")


def write_map(path: Path, redactor: Redactor) -> None:
    document = {
        "generator": f"gpu-inquest {__version__}",
        "warning": "Private: this file undoes the redaction. Do not attach it to a ticket.",
        "stand_ins": redactor.stand_ins.originals,
    }
    content = (json.dumps(document, indent=2) + "\n").encode()
    with replacing(path) as draft:
        draft.write_bytes(content)
        draft.chmod(0o600)  # Until now, only its temporary folder kept it private.
        if path.is_file() and path.read_bytes() != content:
            # Keep the earlier map: a report that it decodes may have been sent already.
            names = (path.with_suffix(f".{number}.json") for number in itertools.count(1))
            path.rename(next(name for name in names if not name.exists()))
