import contextlib
import io
import subprocess
import sys
import tarfile
from pathlib import Path

from gpu_inquest.analyze.base.settings import DEFAULTS
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.text.findings_json import findings_document

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "fixtures" / "samples"
FALL = "NVRM: Xid (PCI:0000:19:00): 79, GPU has fallen off the bus."
GPU = "0000:19:00.0"


def findings_of(*inputs):
    with open_case([inputs]) as database:
        return findings_document(CaseReader(database.connection))


@contextlib.contextmanager
def open_each(paths, settings=DEFAULTS):
    """A reader for each named input of one host, all from one analysis."""
    with open_case([[path] for path in paths.values()], settings) as database:
        yield {name: CaseReader(database.connection, n) for n, name in enumerate(paths, 1)}


def write_input(path, content):
    """A file from text or bytes, or a folder from a dict of them by path."""
    if isinstance(content, dict):
        path.mkdir(parents=True, exist_ok=True)
        for name, inner in content.items():
            write_input(path / name, inner)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_each(folder, contents):
    """By name, where each input was written."""
    return {k: write_input(folder / f"{n}/input", v) for n, (k, v) in enumerate(contents.items())}


def write_files(folder, **files):
    return write_input(folder, files)


def run(program, *arguments, **options):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def members(bundle):
    """A bundle's files by their paths below its top folder."""
    with tarfile.open(bundle) as archive:
        return {m.name.partition("/")[2]: archive.extractfile(m).read() for m in archive}


def tarball(files, mode="w:gz", links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return packed.getvalue()


def xids(document):
    return [event for event in document["events"] if event["kind"] == "xid"]


def rules_fired(document):
    return [finding["rule"] for finding in document["findings"] if not finding["caused_by"]]


def assert_matches_truth(document, host):
    parts = {gpu.address: f"gpu.{gpu.index}" for gpu in host.gpus}
    parts |= {drive.serial: drive.device for drive in host.drives}
    roots = [finding for finding in document["findings"] if not finding["caused_by"]]
    named = [f"{f['rule']} {parts.get(f['component'], f['component'])}" for f in roots]
    found = document["verdict"], sorted(named)
    assert found == (host.truth["verdict"], sorted(host.truth["findings"])), (host.name, found)
