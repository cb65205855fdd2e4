"""`analyze fleet` as a user runs it: what it writes, and what a second run does."""

import csv
import json
import re
import shutil
from html import unescape
from urllib.parse import unquote

import duckdb
import pytest

from fixtures.copies import copy_bundle
from fixtures.fleet import load_fleet
from fixtures.simulator.stage import collect_from
from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.fleet.discovery import discover
from gpu_inquest.analyze.fleet.folder import OURS, capture_number, report_stem, table_file
from tests.support import FALL, SAMPLES, findings_of, run, write_input

FLEET = load_fleet("marketplace")
MARKUP = "=1+<b>x"


def log(host, message=FALL):
    return f"2026-03-02T03:01:07+0000 {host} kernel: {message}\n"


def fleet(inputs, output, *options):
    done = run("analyze", "fleet", inputs, "-o", output, "--json", "-", *options)
    assert done.returncode in (0, 1), done.stderr
    return done, json.loads(done.stdout)


def partitions(output, table):
    rows = duckdb.read_parquet(
        str(output / "tables" / table / "*/*.parquet"), hive_partitioning=True
    )
    return sorted(rows.select("host, capture_id").distinct().fetchall())


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Bundles, a must-gather, a loose log and some rubbish, in one folder."""
    root = tmp_path_factory.mktemp("mixed")
    inputs, bundle = root / "in", root / "bundle.tgz"
    collect_from(next(host for host in FLEET.hosts if host.name == "sim-l4-09"), bundle)

    def healed(content):
        return re.sub(rb"\b184\b", b"0", re.sub(rb'(?<=[ "])24\b(?=[,"\n])', b"0", content))

    def later(content):
        year = json.loads(content)["clock"]["utc"][:4] if b'"clock"' in content else None
        return content.replace(f'"{year}-'.encode(), b'"2099-') if year else content

    copy_bundle(bundle, inputs / "rack1/twice-1.tgz", "twice", 1)
    copy_bundle(bundle, inputs / "rack1/twice-2.tgz", "twice", 1, later)
    copy_bundle(bundle, inputs / "rack2/mended-1.tgz", "mended", 2)
    copy_bundle(bundle, inputs / "rack2/mended-2.tgz", "mended", 3, lambda c: later(healed(c)))
    copy_bundle(bundle, inputs / "odd.tgz", MARKUP, 4)
    report = (SAMPLES / "bug-report.log").read_text()
    gathered = {f"nvidia-bug-report_worker-{n}.log": report for n in (1, 2)}
    others = {
        "gathered": {"must-gather.log": "simulated\n", **gathered},
        "unnamed.log": f"[  12.000000] {FALL}\n",
        "empty.tgz": b"",
        "photo.png": b"\x89PNG\r\n\x1a\n" + bytes(99),
    }
    write_input(inputs, others)
    return inputs, root / "out", *fleet(inputs, root / "out", "--fail-on", "replace")


def test_every_host_is_judged_and_bad_inputs_are_named(mixed):
    _, output, done, document = mixed
    assert done.returncode == 1
    hosts = {row["host"]: row for row in document["ranking"]}
    assert hosts.keys() == {"twice", "mended", MARKUP, "worker-1", "worker-2", "unnamed"}
    assert len(document["hosts"]) == 8
    assert [row["input"] for row in document["unread"]] == ["in/empty.tgz", "in/photo.png"]
    assert "2 inputs could not be read" in document["headline"]
    assert str(output.parent) not in done.stdout + (output / "index.html").read_text()


def test_a_host_gets_the_same_findings_as_by_itself(mixed):
    inputs, _, _, document = mixed
    (host,) = (host for host in document["hosts"] if host["input"] == "in/odd.tgz")
    alone = json.loads(json.dumps(findings_of(inputs / "odd.tgz")))
    assert {name: host[name] for name in alone} == alone


def test_a_part_is_listed_once_and_not_after_it_was_swapped(mixed):
    with (mixed[1] / "replace.csv").open(newline="") as file:
        drives = [row["host"] for row in csv.DictReader(file) if row["kind"] == "drive"]
    assert drives == [f"'{MARKUP}", "twice"]
    verdicts = [row["verdict"] == "replace" for row in mixed[3]["ranking"]]
    assert verdicts == sorted(verdicts, reverse=True)


def test_the_index_links_every_report_and_they_share_one_script(mixed):
    _, output, _, document = mixed
    index = (output / "index.html").read_text()
    assert "<b>x" not in index and "<script" not in index
    links = {unescape(link) for link in re.findall(r'href="([^"#]+)', index)}
    assert links == {"replace.csv", *(host["report"] for host in document["hosts"])}
    sizes = [(output / link).stat().st_size for link in links]
    assert max(sizes) < (output / "hosts/plotly.js").stat().st_size / 4


def test_the_tables_are_partitioned_by_host(mixed):
    _, output, _, document = mixed
    expected = [(h["host"]["name"] or "unnamed", h["capture_id"]) for h in document["hosts"]]
    assert partitions(output, "conclusion") == sorted(expected)
    findings = duckdb.read_parquet(str(output / "tables/finding/*/*.parquet"))
    assert len(findings) == sum(len(host["findings"]) for host in document["hosts"])
    assert not (output / "tables/slurm_job").exists()


def test_a_rerun_does_only_what_has_changed(tmp_path):
    inputs = write_input(tmp_path / "in", {f"{name}.log": log(name) for name in "abcd"})
    output = inputs / "out"  # Inside the input, where a second run must not take it for a host.
    first, document = fleet(inputs, output)
    assert "4 judged, 0 unchanged" in first.stderr
    assert [finding["rule"] for finding in document["findings"]] == ["fleet/faults_together"]
    again, _ = fleet(inputs, output)
    assert "0 judged, 4 unchanged" in again.stderr
    assert again.stdout == first.stdout

    (inputs / "a.log").write_text(log("e"))
    (inputs / "b.log").unlink()
    next(output.glob("hosts/c-*.html")).unlink()
    (output / "hosts/notes.txt").write_text("mine")
    changed, _ = fleet(inputs, output)
    assert "2 judged, 1 unchanged" in changed.stderr
    assert sorted(path.name[0] for path in output.glob("hosts/*.html")) == ["c", "d", "e"]
    assert {path.name for path in output.glob("tables/*/*")} == {"host=c", "host=d", "host=e"}
    assert (output / "hosts/notes.txt").read_text() == "mine"

    optioned, _ = fleet(inputs, output, "--profile", "marketplace-host")
    assert "3 judged, 0 unchanged" in optioned.stderr


def test_the_field_case_shows_one_drive_to_replace(tmp_path):
    (tmp_path / "in").mkdir()
    FLEET.collect(tmp_path / "in")
    _, document = fleet(tmp_path / "in", tmp_path / "out", "--site", FLEET.site)
    assert "1 drive to replace among 20 hosts" in (tmp_path / "out/index.html").read_text()
    assert document["ranking"][0]["host"] == "sim-l4-09"
    assert document["findings"] == []
    funnel = document["funnel"]
    assert (funnel["causes"], funnel["real"], funnel["faults"], funnel["parts"]) == (58, 7, 1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "taken"], "it holds other files"),
        (["-o", "in/host/out"], "it overlaps the input in/host"),
        (["--limit", "size=1"], "--limit: 'size' is not one of"),
        (["--memory", "10M"], "needs at least 512M"),
        (["--tz", "Mars/Base"], "is not a zone"),
        (["missing"], "missing: no such file or folder"),
        (["--limit", "members=0"], "no input could be read; in/host: "),
    ],
)
def test_wrong_usage_is_one_clear_message(tmp_path, arguments, message):
    write_input(tmp_path, {"in/host/kern.log": log("a"), "taken/index.html": "mine"})
    done = run("analyze", "fleet", "in", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert (tmp_path / "taken/index.html").read_text() == "mine"


def test_folders_of_any_layout_divide_into_inputs(tmp_path):
    one_each = {
        "a.tgz": "",
        "rack/b.tar.xz": "",
        "rack/c.zip": "",
        "d": {"bundle.tgz": "", "job.log": ""},
        "row/e": {"dmesg.txt": ""},
        "row/f": {"var/log/kern.log": "", "proc/version": ""},
        "sos": {"sos_commands/kernel/dmesg": "", "x.tgz": "", "y.tgz": ""},
    }
    root = write_input(tmp_path / "in", one_each | {".DS_Store": "", "a.tgz.md5": ""})
    (root / "latest.tgz").symlink_to("a.tgz")
    (root / "away").symlink_to(write_input(tmp_path / "elsewhere.log", ""))
    found = discover([root, root / "a.tgz"])
    assert [one.name for one in found if not one.problem] == sorted(f"in/{n}" for n in one_each)
    assert [one.name for one in found if one.problem] == ["in/away"]
    assert [one.name for one in discover([root / "sos"])] == ["sos"]
    shutil.copy(root / "a.tgz", tmp_path)
    assert len({one.id for one in discover([root / "a.tgz", tmp_path / "a.tgz"])}) == 2
    with pytest.raises(InquestError, match="standard input"):
        discover(["-"])


def test_file_names_are_safe_and_unique_on_every_disk():
    hosts = [
        "CON",
        "nul.example",
        "Node",
        "node",
        "../x",
        "a:b*",
        "end.",
        "é",
        "x" * 300,
        "x" * 301,
    ]
    names = []
    for position, host in enumerate(hosts):
        number = capture_number("input", position)
        names += [f"{report_stem(host, number)}.html", table_file("finding", host, number)]
    assert len({name.lower() for name in names}) == len(names)
    assert all(map(OURS.fullmatch, names))
    for part in (part for name in names for part in name.split("/")):
        assert re.fullmatch(r"[\w.=%-]{0,99}[\w%]", part, re.ASCII)
        assert part.partition(".")[0].lower() not in ("con", "nul", "")
    assert unquote(table_file("t", "a:b*", 1)).startswith("tables/t/host=a:b*/")
    assert table_file("t", hosts[-1], 1) != table_file("t", hosts[-2], 1)
