"""Text in another encoding is read right, or the report says how to save it."""

import random

import pytest

from gpu_inquest.analyze.inputs.limits import Limits
from gpu_inquest.analyze.packet.attachments import read_extra
from tests.support import FALL
from tests.support.batches import QUIET_LOG, analyse_each, cited

LOG = f"[    1.000000] simulated: Gr\xfc\xdfe\n[    2.000000] {FALL}\n"
WIDE = ("utf-16-le", "utf-16-be", "utf-32", "utf-32-be")
STRAY_BYTES = {
    "latin-1": LOG.encode("latin-1"),
    "half a character": LOG.encode().replace(b"\xc3\xbc", b"\xe2\xa0"),
    "crash": LOG.encode() + bytes(300) + random.Random(1).randbytes(4096) + b" \xa0 \n",
}
SPACED = {
    "log": QUIET_LOG + f"[    2.000000] {FALL}\n".replace("Xid ", "Xid\xa0").encode("cp1252"),
    "sheet": b"job,id,time,status,latency_s\na,1,2026-03-02T08:00:00Z,accepted,1\xa0204\n",
}
SPACED["log after a crash"] = bytes(300) + SPACED["log"]
INPUTS = {
    **{name: {"dmesg": QUIET_LOG, "kern.log": LOG.encode(name)} for name in WIDE},
    **STRAY_BYTES,
    **SPACED,
    "prose": {"dmesg": QUIET_LOG, "notes": b"Thanks\xa0!\n"},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = analyse_each(tmp_path_factory.mktemp("encodings"), INPUTS)
    return {name: capture for name, (capture,) in found.items()}


def damage(result):
    return [f["summary"] for f in result["findings"] if f["rule"] == "evidence/input_damaged"]


@pytest.mark.parametrize("name", WIDE)
def test_wide_text_that_is_not_read_is_no_all_clear(name, results):
    (summary,) = damage(results[name])
    assert "kern.log: it is UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8" in summary


@pytest.mark.parametrize("name", STRAY_BYTES)
def test_a_log_with_stray_bytes_is_read(name, results):
    assert cited(results[name], "xid/fell_off_bus") == [("input", 2)]
    assert damage(results[name]) == []


@pytest.mark.parametrize("name", SPACED)
def test_a_code_pages_no_break_space_is_named(name, results):
    (summary,) = damage(results[name])
    assert "line 2 has a no-break space that is not UTF-8" in summary


def test_each_host_in_such_a_file_is_told(tmp_path):
    log = b"".join(
        b"sim%d: %s" % (n, line) for n in (1, 2) for line in SPACED["log"].splitlines(True)
    )
    assert [len(damage(host)) for host in analyse_each(tmp_path, {"log": log})["log"]] == [1, 1]


def test_an_attachment_in_utf16_is_text_that_can_be_redacted(tmp_path):
    (tmp_path / "note").write_text(LOG, encoding="utf-16")
    assert read_extra(tmp_path / "note", Limits()).text == LOG


def test_such_a_space_in_a_file_that_is_no_evidence_is_no_damage(results):
    assert damage(results["prose"]) == []
    assert "save the file as UTF-8" in results["prose"]["source"][1]["detail"]
