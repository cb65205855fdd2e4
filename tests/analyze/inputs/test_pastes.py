import html

import pytest

from gpu_inquest.analyze.inputs import commands, pastes
from tests.support import FALL, rules_fired, xids
from tests.support.batches import analyse_each, cited

LOG = f"[  899.000000] eth0: link is up\n[  900.000000] {FALL}\n"
UNKNOWN_PID = LOG.replace("79, ", "79, pid='<unknown>', name=<unknown>, ")
SESSION = f"""We saw this after the job died:
```console
user@sim:~$ sudo dmesg | grep "NVRM: Xid (PCI:0000:3b:00): 48, "
user@sim:~$ sudo dmesg | tail -2
{LOG}[root@sim ~]# smartctl -H /dev/sdb
SMART overall-health self-assessment test result: FAILED!
$ cat /proc/cmdline
quiet splash
# ipmitool sel elist
bash: ipmitool: command not found
$ fortune
All is well.
```
"""
INPUTS = {
    "session": SESSION,
    "quoted": "".join(f"> > {line}\n" for line in SESSION.splitlines()),
    "cr": LOG.replace("\n", "\r"),
    "escaped": LOG.replace("\n", "#012"),
    "entities": html.escape(UNKNOWN_PID),
    "no_such_command": "-bash: lspci: command not found\n",
    "denied": "$ dmesg\n\ndmesg: read kernel buffer failed: Operation not permitted\n",
    "error_and_answer": "cat: /var/log/messages: No such file or directory\n" + LOG,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = analyse_each(tmp_path_factory.mktemp("pastes"), INPUTS)
    return {name: capture for name, (capture,) in found.items()}


@pytest.mark.parametrize("name", ["session", "quoted"])
def test_each_command_is_a_section(name, results):
    assert [(s["section"], s["status"]) for s in results[name]["sources"]] == [
        ("text with no command", "unrecognised"),
        ("sudo dmesg | tail -2", "read"),
        ("smartctl -H /dev/sdb", "read"),
        ("cat /proc/cmdline", "read"),
        ("ipmitool sel elist", "failed_capture"),
        ("fortune", "unrecognised"),
    ]
    assert cited(results[name], "xid/fell_off_bus") == [("input", 6)]
    assert results[name]["findings"][0]["component"] == "/dev/sdb"
    assert [row["text"] for row in results[name]["file_line"]] == ["quiet splash"]


def test_the_pattern_in_a_grep_command_is_no_event(results):
    assert [event["code"] for event in xids(results["session"])] == [79]


@pytest.mark.parametrize(("name", "line_end"), [("cr", "CR"), ("escaped", "#012")])
def test_a_file_with_no_newlines_is_cited_by_pointer(name, line_end, results):
    (place,) = results[name]["findings"][0]["evidence"]
    assert (place["line"], place["pointer"]) == (None, f"line 2 (ended by {line_end})")


def test_entities_are_read_as_characters_and_quoted_as_written(results):
    (place,) = results["entities"]["findings"][0]["evidence"]
    assert place["text"] == html.escape(UNKNOWN_PID).splitlines()[1]


def test_entities_in_xml_are_left_to_its_parser():
    xml = pastes.Chunk(1, b"<name>a &lt; b</name>\n")
    assert pastes.unwrap(xml).chunk == xml


@pytest.mark.parametrize(
    ("name", "kind", "outcome", "line"),
    [("no_such_command", "lspci", "missing", 1), ("denied", "kernel_log", "denied", 3)],
)
def test_an_error_alone_is_a_failed_capture(name, kind, outcome, line, results):
    (source,) = results[name]["sources"]
    assert (source["kind"], source["status"], source["outcome"]) == (
        kind,
        "failed_capture",
        outcome,
    )
    assert cited(results[name], "evidence/nothing_captured") == [("input", line)]


def test_an_error_beside_an_answer_costs_nothing(results):
    assert rules_fired(results["error_and_answer"]) == ["xid/fell_off_bus"]


@pytest.mark.parametrize(
    "line",
    [
        "root@sim:~# dmesg -T",
        "(base) me@sim:/data/my runs$ dmesg -T",
        "[me@sim runs]$ dmesg -T",
        "sim:~ # dmesg -T",
        "me@sim ~ % dmesg -T",
        "bash-5.1# dmesg -T",
        "PS C:\\Users\\me> dmesg -T",
        "$ dmesg -T",
        "# dmesg -T",
        "### dmesg -T ###",
        "me@laptop:~$ ssh -p 22 root@sim 'dmesg -T'",
    ],
)
def test_prompts(line):
    ((_, _, prompt),) = pastes.find_prompts(f"{line}\n".encode())
    assert prompt.command == "dmesg -T"


@pytest.mark.parametrize(
    "line",
    ["# dmidecode 3.3", "# TYPE up gauge", "# gpu pwr gtemp", "# 1  Short offline", "$ 40 a month"],
)
def test_comments_are_not_prompts(line):
    assert not list(pastes.find_prompts(f"{line}\n".encode()))


@pytest.mark.parametrize(
    ("command", "boots_ago", "drive"),
    [
        ("journalctl --no-pager --boot -2", 2, None),
        ("sudo journalctl -b -k", 0, None),
        ("journalctl --list-boots", None, None),
        ("journalctl -b 3", None, None),
        ("/usr/sbin/smartctl -a -d megaraid,3 /dev/bus/0", None, "/dev/bus/0 [megaraid,3]"),
        ("nvme smart-log /dev/nvme10n1", None, "/dev/nvme10n1"),
        ("smartctl -a /dev/sd$d", None, None),
    ],
)
def test_what_a_command_says_of_its_output(command, boots_ago, drive):
    assert (commands.boots_ago(command), commands.drive(command)) == (boots_ago, drive)
