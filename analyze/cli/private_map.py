"""The file that says what each stand-in stands for. It stays with the operator."""

import itertools
import json
from pathlib import Path
from typing import TYPE_CHECKING

from ...bundle import __version__
from .outputs import replacing

if TYPE_CHECKING:
    from ..redaction.redactor import Redactor


def map_path(output: Path) -> Path:
    """Beside the output, unless that is a device or a pipe."""
    is_file = output.name and (output.is_file() or not output.exists())
    return (output if is_file else Path("redacted")).with_suffix(".private-map.json")


def write_map(path: Path, redactor: "Redactor") -> None:
    document = {
        "generator": f"gpu-inquest {__version__}",
        "warning": "Private: this file undoes the redaction. Do not attach it to a ticket.",
        "stand_ins": redactor.stand_ins.originals,
    }
    content = (json.dumps(document, indent=2) + "\n").encode()
    with replacing(path) as draft:
        draft.write_bytes(content)
        draft.chmod(0o600)  # Its folder is private until it moves.
        if path.is_file() and path.read_bytes() != content:
            # What it decodes may have been sent already.
            names = (path.with_suffix(f".{number}.json") for number in itertools.count(1))
            path.rename(next(name for name in names if not name.exists()))
