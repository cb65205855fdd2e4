import io
import subprocess
import sys
import tarfile
from pathlib import Path

from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.text.findings_json import findings_document

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "fixtures" / "samples"
FALL = "NVRM: Xid (PCI:0000:19:00): 79, GPU has fallen off the bus."
GPU = "0000:19:00.0"


def findings_of(*inputs):
    with open_case([inputs], Settings()) as database:
        return findings_document(CaseReader(database.connection, 1))


def write_files(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def run(program, *arguments, **options):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def members(bundle):
    """A bundle's files by their paths below its top folder."""
    with tarfile.open(bundle) as archive:
        return {m.name.partition("/")[2]: archive.extractfile(m).read() for m in archive}


def tarball(files, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def xids(document):
    return [event for event in document["events"] if event["kind"] == "xid"]


def rules_fired(document):
    return [finding["rule"] for finding in document["findings"] if not finding["caused_by"]]
