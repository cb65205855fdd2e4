"""`analyze collector`: write the collector as one file."""

import io
import sys
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from .... import bundle
from ...base.errors import InquestError
from . import new_app

app = new_app()

# Valid in every version of Python, so that one that is too old prints a message.
ENTRY = """\
import sys

if sys.version_info < (3, 6):
    sys.stderr.write("collect needs Python 3.6 or newer\\n")
    sys.exit(2)

from bundle.cli import main

sys.exit(main())
"""


@app.command()
def collector(
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="FILE", help="Where, or - for standard output.")
    ] = "collect.pyz",
) -> None:
    """Write the collector as one file, which runs on a bare Python 3.6 or newer."""
    if output == "-":
        if sys.stdout.isatty():
            raise InquestError("-o - writes a zip file; redirect it")
        sys.stdout.buffer.write(packed_collector())
        return
    path = Path(output)
    if path.is_file() and not _is_a_collector(path):
        raise InquestError(f"{output} already exists; choose another name with -o")
    try:
        path.touch(0o755)
        path.write_bytes(packed_collector())
    except OSError as error:
        raise InquestError(f"cannot write {output}: {error.strerror}") from error
    print(path.resolve())


def packed_collector() -> bytes:
    """The same bytes for the same release, so that one security review covers every copy."""
    folder = Path(bundle.__file__).parent
    sources = {
        f"bundle/{path.relative_to(folder).as_posix()}": path.read_text(encoding="utf-8")
        for path in folder.rglob("*.py")
    }
    packed = io.BytesIO()
    packed.write(b"#!/usr/bin/env python3\n")
    # Stored, not deflated: a reviewer can grep it, and zlib's version cannot change its checksum.
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in sorted({"__main__.py": ENTRY, **sources}.items()):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, text)
    return packed.getvalue()


def _is_a_collector(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {"__main__.py", "bundle/cli.py"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return False
