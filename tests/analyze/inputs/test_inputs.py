import bz2
import gzip
import hashlib
import json
import lzma
import random
import tarfile
import zipfile

import pytest

from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.inputs.streams import zstd
from tests.support import (
    FALL,
    SAMPLES,
    findings_of,
    members,
    rules_fired,
    run,
    tarball,
    write_files,
    write_input,
    xids,
)
from tests.support.batches import analyse_each, zipped

pytestmark = pytest.mark.slow

LOG = f"[  899.000000] eth0: link is up\n[  900.000000] {FALL}\n".encode()


def old_tar(name, content):
    """Version 7 tar, whose header has no magic."""
    packed = bytearray(tar_of(tarfile.USTAR_FORMAT, name, content))
    packed[257:512], packed[148:156] = bytes(255), b" " * 8
    packed[148:156] = b"%06o\0 " % sum(packed[:512])
    return bytes(packed)


def sparse_tar(name, content):
    """The content after a hole, as a log that was truncated in place has it."""
    member = tarfile.TarInfo(name)
    member.size = len(content)
    member.pax_headers = {
        "GNU.sparse.size": str((1 << 30) + len(content)),
        "GNU.sparse.map": f"{1 << 30},{len(content)}",
    }
    return member.tobuf() + content.ljust(512, b"\0") + bytes(1024)


def tar_of(form, name, content):
    member = tarfile.TarInfo(name)
    member.size = len(content)
    return member.tobuf(form) + content.ljust(512, b"\0") + bytes(1024)


WRAPPINGS = {
    "plain": (LOG, "input"),
    "members": (gzip.compress(LOG[:40]) + gzip.compress(LOG[40:]), "input"),
    "xz": (lzma.compress(LOG), "input"),
    "bz2": (bz2.compress(LOG, 1), "input"),
    "zst": (zstd.compress(LOG[:40]) + zstd.compress(LOG[40:]), "input"),
    "crlf": (LOG.replace(b"\n", b"\r\n"), "input"),
    "utf16": (LOG.decode().encode("utf-16"), "input"),
    "utf16-be": (("\ufeff" + LOG.decode()).encode("utf-16-be"), "input"),
    "dirty": (
        b"\xef\xbb\xbf\0\0" + LOG.replace(b"NVRM", b"\x1b[31mNVRM\x1b[0m").replace(b"up", b"\xff"),
        "input",
    ),
    "tgz": (tarball({"top/log": LOG}), "top/log"),
    "tar-zst": (zstd.compress(tarball({"log": LOG}, "w")), "log"),
    "old-tar": (old_tar("log", LOG), "log"),
    "long-name": (tar_of(tarfile.GNU_FORMAT, "d" * 200, LOG), "d" * 200),
    "sparse": (sparse_tar("log", LOG), "log"),
    "gz-in-tar": (tarball({"../log.gz": gzip.compress(LOG)}, "w"), "../log.gz"),
    "nested": (tarball({"inner.txz": tarball({"log": LOG}, "w:xz")}), "inner.txz!/log"),
    "joined": (tarball({"notes": b"hi"}, "w") + tarball({"log": LOG}, "w"), "log"),
    "zip": (zipped({"top/": "", "top\\log": LOG, "__MACOSX/top/._log": LOG}), "top/log"),
    "zip-in-tar": (tarball({"a.zip": zipped({"/log.gz": gzip.compress(LOG)})}), "a.zip!//log.gz"),
    "tar-in-zip": (zipped({"a.tgz": tarball({"log": LOG})}, zipfile.ZIP_STORED), "a.tgz!/log"),
    "before-a-report": (
        LOG + (SAMPLES / "bug-report.log").read_bytes().replace(b"Xid", b"other"),
        "input",
    ),
}
NOISE = random.Random(1).randbytes(20_000).hex("\n", 40).encode()


def flipped(packed, index):
    return packed[:index] + bytes([packed[index] ^ 1]) + packed[index + 1 :]


ZIP = zipped({"log": LOG, "noise": NOISE})
DAMAGED = {
    "tgz-cut": (tarball({"log": LOG + NOISE})[:10_000], "cut short"),
    "zip-cut": (ZIP[:10_000], "cut short"),
    "zst-cut": (zstd.compress(LOG) + zstd.compress(NOISE)[:5000], "cut short"),
    "gzip-crc": (flipped(tarball({"log": LOG}), -6), "CRC"),
    "zip-crc": (flipped(ZIP, ZIP.rindex(b"PK\x01\x02") + 16), "CRC"),
    "zip-encrypted": (flipped(ZIP, ZIP.rindex(b"PK\x01\x02") + 8), "encrypted"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    inputs = {name: content for name, (content, _) in (WRAPPINGS | DAMAGED).items()}
    found = analyse_each(tmp_path_factory.mktemp("containers"), inputs)
    return {name: capture for name, (capture,) in found.items()}


@pytest.mark.parametrize("name", WRAPPINGS)
def test_a_log_in_any_wrapping(name, results):
    assert results[name]["findings"][0]["evidence"] == [
        {"source": WRAPPINGS[name][1], "line": 2, "text": f"[  900.000000] {FALL}"}
    ]
    assert "evidence/input_damaged" not in rules_fired(results[name])


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_archive_is_read_as_far_as_it_goes_and_flagged(name, results):
    assert rules_fired(results[name]) == ["xid/fell_off_bus", "evidence/input_damaged"]
    assert DAMAGED[name][1] in results[name]["findings"][1]["summary"]


def test_a_zip_on_standard_input(tmp_path):
    with write_input(tmp_path / "in.zip", ZIP).open("rb") as packed:
        done = run("analyze", "-", "--json", "-", stdin=packed, cwd=tmp_path)
    assert rules_fired(json.loads(done.stdout)) == ["xid/fell_off_bus"]


def test_rotated_logs_give_the_events_of_the_whole_log(tmp_path):
    lines = [
        f"Mar  2 0{hour}:00:00 sim kernel: [{uptime}.000000] {text}\n"
        for hour, uptime, text in (
            (1, 0, "Linux version 6.8.0-45-generic (simulated@example) #45 SMP"),
            (2, 3600, "NVRM: Xid (PCI:0000:19:00): 31, pid=7, name=train, MMU Fault"),
            (3, 7200, FALL),
            (4, 0, "Linux version 6.8.0-45-generic (simulated@example) #45 SMP"),
            (5, 3600, FALL),
        )
    ]
    rotated = {
        "kern.log.2.gz": gzip.compress("".join(lines[:2]).encode()),
        "kern.log.1": "".join(lines[2:4]),
        "kern.log": lines[4],
    }
    found = analyse_each(tmp_path, {"whole": "".join(lines), "rotated": rotated})
    assert [event["boot"] for event in xids(found["rotated"][0])] == [1, 1, 2]
    assert found["rotated"][0]["events"] == found["whole"][0]["events"]


def test_a_paste_of_two_formats_gives_both(tmp_path):
    paste = LOG + b"$ nvidia-smi -q\nRemapped Rows\n    Remapping Failure Occurred : Yes\n"
    fired = rules_fired(findings_of(write_files(tmp_path, paste=paste)))
    assert fired == ["memory/row_remap_failure", "xid/fell_off_bus"]


def test_the_word_kernel_does_not_make_a_kernel_log(tmp_path):
    result = findings_of(
        write_files(tmp_path, smi="# kernel: 6.8.0\nRemapped Rows\n    Pending : No\n")
    )
    assert "Xids" in result["not_checked"]


def test_a_bad_file_costs_nothing_else(tmp_path):
    write_files(tmp_path, log=LOG, smart='{"smart_status": {"passed": fal', notes="we rebooted")
    (tmp_path / "link").symlink_to(SAMPLES / "bug-report.log")
    result = findings_of(tmp_path)
    assert rules_fired(result) == ["xid/fell_off_bus", "evidence/input_damaged"]
    statuses = {source["path"]: source["status"] for source in result["sources"]}
    assert statuses == {
        "link": "unrecognised",
        "log": "read",
        "notes": "unrecognised",
        "smart": "failed_capture",
    }


def test_inputs_with_one_name_stay_apart(tmp_path):
    first, second = (write_files(tmp_path / name, log=LOG) / "log" for name in "ab")
    assert [source["path"] for source in findings_of(first, second)["sources"]] == [
        "log",
        "log (2)",
    ]


def test_a_bundle_unpacked_gives_the_same_findings(demo_bundle, tmp_path):
    for name, content in members(demo_bundle).items():
        write_files((tmp_path / name).parent, **{(tmp_path / name).name: content})
    unpacked, packed = findings_of(tmp_path), findings_of(demo_bundle)
    assert [f["summary"] for f in unpacked["findings"]] == [
        f["summary"] for f in packed["findings"]
    ]
    assert (unpacked["events"], unpacked["host"]) == (packed["events"], packed["host"])


def test_a_bundle_cut_short_says_so(demo_bundle, tmp_path):
    whole = demo_bundle.read_bytes()
    cuts = {share: whole[: int(len(whole) * share)] for share in (0.1, 0.3, 0.6, 0.9, 0.9995)}
    for share, (result,) in analyse_each(tmp_path, cuts).items():
        assert "evidence/input_damaged" in rules_fired(result), share
        assert result["host"]["name"] == "sim-demo"


def test_half_a_number_at_a_cut_is_not_read(tmp_path):
    smart = b"SMART/Health Information (NVMe Log 0x02)\nCritical Warning: 0x00\n"
    smart += b"Available Spare Threshold: 10%\n"
    packed = tarball({"smart": smart + b"Available Spare: 100%\n"}, "w")
    cuts = {"cut": packed[: packed.index(b"00%")], "low": smart + b"Available Spare: 1"}
    results = analyse_each(tmp_path, cuts)
    assert [results[name][0]["verdict"] for name in cuts] == ["inconclusive", "replace"]


def test_a_plain_tar_cut_between_members_says_so(tmp_path):
    cut = tarball({"quiet": LOG[:32], "log": LOG}, "w")[:1024]
    assert findings_of(write_files(tmp_path, cut=cut) / "cut")["verdict"] == "inconclusive"


def test_a_changed_bundle_is_analysed_and_flagged(demo_bundle, tmp_path):
    files = members(demo_bundle)
    changes = {
        ("pci/lspci.txt", "checksum"): files["pci/lspci.txt"][:-9],
        ("pci/lspci.txt", "not in the bundle"): None,
        ("manifest.json", "not in the bundle"): None,
        ("manifest.json", "malformed"): files["manifest.json"][:300],
    }
    bundles = {
        key: tarball({n: data for n, data in (files | {key[0]: new}).items() if data is not None})
        for key, new in changes.items()
    }
    for (name, reason), (result,) in analyse_each(tmp_path, bundles).items():
        (damage,) = (f for f in result["findings"] if f["rule"] == "evidence/input_damaged")
        assert (result["verdict"], name in damage["summary"]) == ("replace", True)
        assert reason in damage["summary"]


def test_a_bundle_with_a_compressed_file_and_a_missing_tool_is_whole(demo_bundle, tmp_path):
    files = members(demo_bundle)
    files["report.log.gz"] = gzip.compress((SAMPLES / "bug-report.log").read_bytes())
    probe = {"kind": "bug_report", "command": ["tool"], "started": "", "duration_s": 1}
    digest = hashlib.sha256(files["report.log.gz"]).hexdigest()
    manifest = json.loads(files["manifest.json"])
    manifest["probes"] += [
        probe | {"name": "report.log.gz", "outcome": "ok", "sha256": digest},
        probe | {"name": "absent.txt", "outcome": "missing"},
    ]
    files["manifest.json"] = json.dumps(manifest, indent=1).encode()
    (result,) = analyse_each(tmp_path, {"bundle": tarball(files)})["bundle"]
    assert "evidence/input_damaged" not in rules_fired(result)
    assert "Not read" not in result["headline"]


def test_a_newer_bundle_format_is_refused(demo_bundle, tmp_path):
    header = json.loads(members(demo_bundle)["header.json"]) | {"format_version": 2}
    with pytest.raises(InquestError, match="upgrade gpu-inquest"):
        findings_of(write_files(tmp_path, header=json.dumps(header)))


def test_no_fault_found_names_a_file_that_was_not_read(tmp_path):
    result = findings_of(write_files(tmp_path, log=LOG[:32], archive=b"7z\xbc\xaf"))
    assert result["headline"].endswith("Not read: archive.")


def test_no_fault_found_says_when_one_gpu_went_unchecked(tmp_path):
    listing = (
        "GPU 00000000:19:00.0\n    Remapped Rows\n        Pending : No\nGPU 00000000:3B:00.0\n"
    )
    headline = findings_of(write_files(tmp_path, smi=listing))["headline"]
    assert "Checked on only some parts: GPU memory" in headline


def test_a_fault_far_into_a_line_is_found(tmp_path):
    assert findings_of(write_files(tmp_path, log="x" * 3000 + " " + FALL))["verdict"] == "reset"
