"""Names in exports, storage clients' messages and conversations. All lines are simulated."""

import json

import pytest

from gpu_inquest.analyze import redaction
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.redaction import redact, rewriting
from gpu_inquest.analyze.redaction.records import names_in_log_row
from gpu_inquest.analyze.redaction.redactor import Redactor
from gpu_inquest.reports.case_reader import CaseReader

XID = "NVRM: Xid (PCI:0000:19:00): 64, All reserved rows for bank are remapped"
STAMP = "2026-03-04T09:00:00.000Z"


def redacted(text):
    redactor = Redactor()
    redactor.learn(text)
    return redactor.text(text)


EXPORTS = [
    f'"@timestamp","host.name",message\n"Mar 4, 2026 @ 09:00:00.000",zqbox,"{XID}"',
    f'@timestamp;agent.hostname.keyword;message\n{STAMP};zqbox;"{XID}\nmore"',
    f'_time,host,index,_raw\n{STAMP},zqbox,zqprod,"{XID}"',
    f'timestamp,source,message\n{STAMP},zqbox,"{XID}"',
    f"Time\tComputer\tMessage\n{STAMP}\tzqbox\t{XID}",
    json.dumps({"host": {"os": {"name": "Ubuntu"}, "name": "zqbox"}, "message": XID}, indent=1),
    json.dumps({"_index": "zqlogs", "fields": {"agent.name": ["zqbox"], "message": [XID]}}),
    json.dumps({"kubernetes": {"node": {"name": "zqbox"}, "pod": {"name": "zqpod"}}, "log": XID}),
    json.dumps({"logStreamName": "zqbox/dmesg", "logGroupName": "zqprod", "message": XID}),
    json.dumps({"_HOSTNAME": "zqbox", "MESSAGE": f"{XID}\nzqbox\t/home/zqdana/x"}),
    '{"host": "zqbox", "msg": "in \\/home\\/zqdana\\/x, %2Fzqbox#012zqbox"}',
    json.dumps({"message": json.dumps({"host": {"name": "zqbox"}, "ident": "zqagent"})}),
    json.dumps({"attributes": [{"key": "host.name", "value": {"stringValue": "zqbox"}}]}),
    json.dumps({"labels": {"project_id": "zqproject", "run": "zqrun"}, "message": XID}),
    f"Mar 4, 2026 @ 09:00:00.000 host.name:zqbox message:{XID}",
    f"Wed 2026-03-04 09:00:00 UTC zqbox kernel: {XID}",
    f"1772420467.000000 zqbox kernel: {XID}",
    f"<4>1 {STAMP} zqbox kernel - - - {XID}",
]
STORAGE = [
    "RPC: server zqfiler requires stronger authentication.",
    "systemd[1]: mnt-zqproject.mount: Mount process exited",
    "mmfs: [N] This node (192.0.2.4 (zqnsd)) is now Cluster Manager for zqcluster.",
    "Lustre: zqfs-OST0003-osc-ffff9a0c: Connection to zqfs-OST0003 (at zqoss@tcp) was lost",
    "LustreError: 15c-8: MGCzqmgs@o2ib1: The configuration from log 'zqfs-client' failed (-5)",
    "Lustre: Mounted zqfs-client",
    "mount.lustre: mount zqa@tcp0:zqb@tcp0:/zqfs at /mnt/x failed: No such device",
    "CIFS: Attempting to mount //zqfiler/zq-share\nmnt-zq\\x2dshare.mount: Failed",
    "CIFS: Attempting to mount \\\\zqfiler\\zqshare",
    '{"MESSAGE": "CIFS VFS: BAD_NETWORK_NAME: \\\\\\\\zqfiler\\\\zqshare"}',
    "CIFS VFS: Server zqfiler has not responded in 120 seconds. Reconnecting...",
    "NFS: state manager: check lease failed on NFSv4 server zqfiler with error 13",
    "NFS: server zqfiler error: fileid changed",
    "lockd: server zqfiler not responding, still trying",
    "mount.nfs: access denied by server while mounting zqfiler:/zqexport",
    "mount.nfs: Failed to resolve server zqfiler: Name or service not known",
    "25/03/2026 14:53:06 : epoch 69c3f6c6 : zqfiler : ganesha.nfsd-611[svc_11] failed",
    "zqfiler:/zqexport   10T  9T  1T  90% /mnt",
    "zqmon:6789:/ /mnt ceph rw,name=zqclient,mds_namespace=zqfs 0 0",
    "zqclient@00000000-0000-0000-0000-00000000000a.zqfs=/ /mnt ceph rw 0 0",
    "mmfs: [I] Connected to 192.0.2.4 zqnsd <c0n1>",
    "mmfs: [E] Node 192.0.2.4 (zqnsd) is being expelled from cluster zqcluster.",
    "mmfs: [X] File System zqfs unmounted by the system with return code 5",
    "mmfs: [I] Command: successful mount zqfs",
    "zqfs on /gpfs type gpfs (rw,relatime)",
    "beegfs: cp(4711): Communication error. Node: beegfs-storage zqstor [ID: 3]",
    "iscsid: Connection1:0 to [target: iqn.2010-06.org.zq:zqvol, portal: zqsan,3260] is up",
    'nvme nvme1: new ctrl: NQN "nqn.2016-06.org.zq:zqvol", addr 192.0.2.4:4420',
    'nvme nvme1: Removing ctrl: NQN "zqvol"',
]
TALK = [
    f"[2026-03-04 09:00] Zqdana Zqsmith: {XID}\n[2026-03-04 09:01] zqbob: ask zqdana",
    "Zqdana Zqsmith  9:14 AM\nit fell again, @zqbob\n\nZqélise de Zqré [9:15 AM]\nok",
    "[9:14 AM] Zqdana Zqsmith\nit fell again",
    "09:14 <@zqdana> it fell again\n<zqbob> ok",
    "zqdana: we lost the card again\nzqbob: ok",
    "[3/4/26, 09:14:02] Zqdana: is it dead?\nzqbob — Today at 9:15 AM\nyes",
    'From: Zqdana Zqsmith <a@example.org>\nTo: "Zqjones, Zqbob" <b@example.org>; Zqeve Zqlee',
    "> On Tue, Mar 3, 2026 at 9:14 AM Zqdana Zqsmith <a@example.org> wrote:\n> Hi Zqbob,",
    "It fell again.\n\nBest regards,\nZqd\ufffdna Zqsmith\nzqd\ufffdna@example.org",
    "Zqdana Zqsmith added a comment - 04/Mar/26\nReporter: zqbob",
]
JOBS_AND_BMCS = [
    "\tAsset Tag: ZQCORP-0012",
    '{"AssetTag": "ZQ0012", "PowerState": "On"}',
    "[c10d] The client socket has timed out after 900s while trying to connect to (zqhead, 29500).",
    "wandb: View run at https://wandb.ai/zqteam/zqproject/runs/1 or s3://zqbucket/zqrun",
    "SLURM_JOB_NODELIST=zqnode[01-04] SLURM_JOB_USER=zqdana SLURM_JOB_ACCOUNT=zqgrant",
    "[Mar 04 2026 09:00:00] [ERROR] [tid 1] Node disconnect event detected for node 1 with "
    "address zqtray",
    "  host      : zqbox\n  rank      : 3 (local_rank: 3)",
    "mpirun noticed that process rank 3 with PID 0 on node zqbox exited on signal 9",
    "#  Rank  0 Group  0 Pid   4711 on      zqbox device  0 [0x18] NVIDIA H100",
    "[zqbox:04711] *** Process received signal ***",
    "Node #1   - zqtray   - READY   - Version: 570.124.06   - Hostname: zqtray-mgmt",
    '{"Message": "Successfully logged in using zqdana, from 192.0.2.4 and REDFISH."}',
    "Browser login: zqdana - 192.0.2.4(DNS name not found).",
    '{"HostName": "zqbmc", "FQDN": "zqbmc.zqcorp.example", "UserName": "zqdana"}',
    "sudo: COMMAND=/usr/bin/ipmitool -I lanplus -H zqbmc -U zqdana sel; racadm -r zqdrac getsel",
    "Unable to contact slurm controller zqctl:6817; cannot connect to zqlog:514: refused",
    "root@a:~# ssh -p 22 zqbox uptime\n$ ping -c 3 zqother\nssh zqthird7\nPING zqfourth (a)",
    "rsync -a zqbox:/var/log/ .; pdsh -w zqnode[01-04] uptime; su - zqdana",
    "kubectl drain zqbox7 --ignore-daemonsets; scontrol show node zqother7",
    "ssh: Could not resolve hostname zqbox: no\nssh: connect to host zqother port 22: no",
    "Connection to zqbox closed.\nWarning: Permanently added 'zqother' (ED25519) to the list",
    "Last login: Mon Mar  2 09:00:01 2026 from zqbox\nMessage from syslogd@zqother at Mar  4",
    "error: Nodes zqbox7 not responding\ndrain_nodes: node zqother state set to DRAIN",
    "Disconnected from user zqdana 192.0.2.4\nCreated slice User Slice of zqbob.",
    '(base) zqdana@zqbox ~ % ls\n<HostName>zqother</HostName>\nhostname = "zqthird"',
    "  SysName:      zqleaf",
    "zqbox ansible_host=zqother ansible_user=zqdana",
    "Customer: Zqfinch Robotics",
    "rack,customer\nR12,Zqtapir Works",
    "From: a@zqfirm.se\n\nZqfirm AB",
    "host=zqnode17 is like zqnode18, zqnode17ib0 and zqnode[01-32]",
    "127.0.0.1 localhost\n192.0.2.4\tzqbox.zqcorp.de zqbox zqmgmt # R1\r\nfd00::4 zqother",
    "search zqcorp.de",
    "all:\n  hosts:\n    zqbox:\n      a: 1\n\n    zqnode[01:04]:\n    zqother: {a: 1}\n",
    "hosts:\n- zqbox\n- 'zqother'",
    "ssh zqbox uptime\nping zqother\nkubectl drain zqthird\nscontrol show node zqfourth",
    "error: Nodes zqbox not responding",
]


@pytest.mark.parametrize("text", [*EXPORTS, *STORAGE, *TALK, *JOBS_AND_BMCS])
def test_no_name_is_left(text):
    new = redacted(text)
    assert "zq" not in new.lower()
    assert new.count("\n") == text.count("\n") and new.count(XID) == text.count(XID)


@pytest.mark.parametrize(
    "text",
    [
        "::1 localhost ip6-localhost ip6-loopback",
        "hosts: files mdns4_minimal\nall:\n  hosts:\n    gpu:\n      zqvariable:\n  zqgroup:",
        "ssh hangs\nping works\nssh stutters at night\nkubectl drain the node",
        "Node is not responding",
    ],
)
def test_words_where_a_host_might_be_stay(text):
    assert redacted(text) == text


def test_a_sentence_that_starts_with_an_address_is_no_list_of_hosts():
    assert redacted("10.1.2.3 is not zqpingable") == "ip-1 is not zqpingable"


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize("cut", range(1, 9))
def test_a_name_that_a_terminal_wraps_is_replaced(cut, line_break):
    start, name = f"host=zqbox-a17\n{XID} at ", "zqbox-a17"
    new = redacted(f"{start}{name[:cut]}{line_break}{name[cut:]}, twice")
    assert new == f"host=host-1\n{XID} at host-1{line_break}, twice"


def test_short_lines_are_not_joined_into_a_name():
    assert redacted("host=gpu01\nclass gpu\n01:00.0") == "host=host-1\nclass gpu\n01:00.0"


def test_a_message_given_as_bytes_is_redacted_as_text():
    record = {"_HOSTNAME": "zqbox", "MESSAGE": list(b"\x07mail from zqbox, 10.1.2.3")}
    new = json.loads(redacted(json.dumps(record)))
    assert bytes(new["MESSAGE"]) == b"\x07mail from host-1, ip-1"


def test_a_host_that_is_a_word_is_replaced_in_its_cell_alone():
    new = redacted(f"time,host,message\n{STAMP},gpu,the gpu fell")
    assert new.endswith(",host-1,the gpu fell")


def test_a_row_of_a_log_without_its_header():
    assert list(names_in_log_row(f'"Mar 4, 2026 @ 09:00:00.000",zqbox,error,"{XID}"')) == [
        ("host", "zqbox")
    ]
    assert list(names_in_log_row("2026-03-04 09:00:00,123 INFO rw,nconnect,noatime")) == []


@pytest.mark.parametrize(
    "text",
    [
        "(--) PCI:*(25@0:0:0) 10de:2230:10de:1459 rev 161",
        "\tcompiled for 1.21.1.4, module version = 1.0.0",
        "NVRM: Xid (PCI:0000:68:00): 45, pid=1801, name=plasmashell, Ch 00000010",
        "NVRM: Xid (PCI:0000:68:00): 45, pid=1801, name=snapd-desktop-i, Ch 00000010",
        "NVRM: Xid (PCI:0000:68:00): 13, pid=1801, name=python3.11, Graphics Exception",
        "input: Power Button as /devices/LNXSYSTM:00/LNXPWRBN:00/input/input2",
        "crw-rw----+ 1 root video 226, 0 Mar  4 09:00 /dev/dri/card0 -> ../card0",
        '{"@odata.id": "/redfish/v1/Systems/HGX_Baseboard_0/Processors/GPU_SXM_1", "Name": "H100"}',
        "[Mar 4 09:00] pciehp: Slot(3): Link Down\n[  +0.000001] qla9xxx: reset",
        "Id,Severity,Source,Message\n7,OK,CPU1_Temp\n",
        "DMI: QEMU Standard PC, BIOS rel-1.16.2-0-gea1b7a073390-prebuilt.qemu.org",
        "Loaded: loaded (/lib/systemd/system/nvidia-suspend.service; enabled)",
        '{"Members@odata.count": 2, "ResetType@Redfish.AllowableValues": ["On"]}',
        '{"LearnMoreLink": "http://www.hpe.com/support/class0x0011code0x000a-gen11"}',
        '{"smartctl": {}, "model_name": "SIMDRIVE 9000"}',
        "wandb: see https://wandb.ai for the customer",
        "usb 1-1: connected to controller pci0000:00 at 0000:00:14.0",
        "ssh fails\n# ping works\nkubectl drain NODE\nNode is not responding",
        "Created slice User Slice of UID 1000.",
        "Thanks, Team\nLast reboot  09:14",
        "\tAsset Tag: Not Specified\n\tAsset Tag: DIMM_A1_AssetTag\n\tAsset Tag: 02202261",
    ],
)
def test_evidence_that_names_nobody_stays(text):
    assert redacted(text) == text


def test_a_public_library_stays_in_a_private_path():
    line = 'File "/data/zq/lib/python3.11/site-packages/torch/cuda/__init__.py", line 3'
    assert redacted(line) == 'File "/path-1/site-packages/torch/cuda/__init__.py", line 3'


def test_the_folders_of_a_redfish_tree_are_no_names():
    redactor = Redactor()
    redactor.learn_file_name("zqcrawl/redfish/v1/Chassis/PDB7/Sensors/Temp0/index.json")
    assert redactor.stand_ins.originals == {"folder-1": "zqcrawl"}


def test_lines_of_one_shape_keep_their_own_numbers_and_lose_their_own_names():
    form = "Mar  4 09:00:{0:02} {1} kernel: [ {0}.000001] Xid 13, pid={2}, at 0x{2:x}, 5% of {3}"
    rows = [(n, f"zqbox{n % 2}", 1000 + n, f"10.1.2.{100 + n % 3}") for n in range(12)]
    hidden = [(n, f"host-{n % 2 + 1}", pid, f"ip-{n % 3 + 1}") for n, _, pid, _ in rows]
    old, new = ("\n".join(form.format(*row) for row in each) for each in (rows, hidden))
    assert redacted(old) == new


def test_a_number_may_be_part_of_a_name():
    text = 'job="zq run 2048"\nsee zq run 1024\nsee zq run 2048\n/data/zq/100/a\n/data/zq/200/a'
    assert redacted(text) == 'job="job-1"\nsee zq run 1024\nsee job-1\n/path-1\n/path-2'


def test_a_table_of_several_batches_is_rewritten_row_for_row(tmp_path, monkeypatch):
    monkeypatch.setattr(rewriting, "BATCH_ROWS", 50)
    form = "[ {0}00.000000] NVRM: Xid (PCI:0000:19:00): {0}, from {1}\n"
    lines = (form.format(n, "zq.example" * (n > 70)) for n in range(1, 101))
    (tmp_path / "log").write_text("".join(lines))
    with open_case([[tmp_path / "log"]]) as database:
        before = database.query("SELECT line, text FROM source_line ORDER BY line")
        redact(database)
        after = database.query("SELECT line, text FROM source_line ORDER BY line")
    assert len(before) == 100
    assert after == [row | {"text": row["text"].replace("zq.", "host-1.")} for row in before]


def test_a_flood_keeps_what_is_cited_and_learns_from_every_quoted_line(tmp_path, monkeypatch):
    monkeypatch.setattr(redaction, "MANY_BURSTS", 100)
    fault = "NVRM: Xid (PCI:0000:19:00): 31, pid={}, name=python3, Ch 00000008"
    lines = [text for n in range(400) for text in ("seen by zqbox7", fault.format(n), "idle")]
    lines[900] = "nfs: server zqbox7 OK"
    stamped = (f"[{1000 + 200 * n:12.6f}] {line}\n" for n, line in enumerate(lines))
    (tmp_path / "log").write_text("".join(stamped))
    with open_case([[tmp_path / "log"]]) as database:
        before = CaseReader(database.connection).findings[0]["evidence"]
        redact(database)
        after = CaseReader(database.connection).findings[0]["evidence"]
        kept = [row["text"] for row in database.query("FROM source_line")]
    assert "zqbox7" in str(before) and "zqbox7" not in str(kept)
    assert [len(one["context"]) for one in after] == [len(one["context"]) for one in before]
    assert sum("Xid" in text for text in kept) == 400 and len(kept) < 500
