"""Simulated inputs for the report's tests, and a reader of its pages."""

import json
from datetime import datetime, timedelta
from html.parser import HTMLParser

from tests.support import FALL, open_each, write_each

HOSTILE = (
    "</script><img src=x onerror=alert(1)><a href='http://example.invalid/'>{{7*7}}\x1b]0;t\x07"
)
START = datetime(2026, 3, 2, 3)
UUID = "GPU-00000000-0000-4000-8000-000000000001"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.scripts, self._words = html, [], {}, []
        self.feed(html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem == "script":
            self.scripts[self.tags[-1][1].get("id")] = data
        elif self.cdata_elem != "style":
            self._words.append(data)

    def section(self, name):
        start = self.html.index(f'<section id="{name}"')
        return Page(self.html[start : self.html.index("</section>", start)]).text

    @property
    def figure(self):
        return json.loads(self.scripts["figure"])

    @property
    def dead_links(self):
        targets = {"#" + attrs["id"] for _, attrs in self.tags if "id" in attrs} | {"data:,"}
        links = {attrs[name] for _, attrs in self.tags for name in ("src", "href") if name in attrs}
        return links - targets


def read_each(folder, contents, read, bundles=None):
    """`read` of each named input's case, from one analysis."""
    with open_each(write_each(folder, contents) | (bundles or {})) as cases:
        return {name: read(case) for name, case in cases.items()}


def stamped(minutes, text):
    return f"{START + timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%S}Z {text}\n"


def xid(minutes, code, text="simulated", bus=0x19):
    return stamped(minutes, f"NVRM: Xid (PCI:0000:{bus:02x}:00): {code}, {text}")


def listing(model="NVIDIA H100 PCIe", flag="Pending", serial="1650000000001", more=""):
    """`nvidia-smi -q` for one GPU with a remapping flag set."""
    return f"""\
==============NVSMI LOG==============
Driver Version                            : 570.133.20
Attached GPUs                             : 1
GPU 00000000:19:00.0
    Product Name                          : {model}
    Serial Number                         : {serial}
    GPU UUID                              : {UUID}
    VBIOS Version                         : 96.00.74.00.1C
    Module ID                             : 5
{more}    PCI
        Sub System Id                     : 0x40BF1458
    Remapped Rows
        Uncorrectable Error               : 1
        {flag:<34}: Yes
"""


def host_files(**files):
    return "".join(f"==> /sys/class/dmi/id/{name} <==\n{text}\n" for name, text in files.items())


def node(name="node17", taints=(), **spec):
    spec["taints"] = [{"key": key, "effect": "NoSchedule"} for key in taints]
    status = {"conditions": [{"type": "Ready", "status": "True"}]}
    fields = {"metadata": {"name": name}, "spec": spec, "status": status}
    return json.dumps({"apiVersion": "v1", "kind": "Node", **fields}, indent=1)


def pod(name="train", on="node17", phase="Running"):
    container = {"name": "main", "resources": {"limits": {"nvidia.com/gpu": "1"}}}
    fields = {
        "metadata": {"name": name, "namespace": name},
        "spec": {"nodeName": on, "containers": [container]},
        "status": {"phase": phase},
    }
    return json.dumps({"apiVersion": "v1", "kind": "Pod", **fields}, indent=1)


def temperatures(seconds, spike_at, missing=()):
    rows = (
        f"{START + timedelta(seconds=second):%Y/%m/%d %H:%M:%S}.000, 00000000:19:00.0, "
        f"{83 if second == spike_at else 50 + second % 3}\n"
        for second in range(seconds)
        if second not in missing
    )
    return "timestamp, pci.bus_id, temperature.gpu\n" + "".join(rows)


def hostile_input():
    """The same hostile text wherever an input can carry text."""
    drive = {
        "device": {"name": "/dev/sda;reboot" + HOSTILE},
        **dict.fromkeys(("model_name", "serial_number", "firmware_version"), "M" + HOSTILE),
        "smart_status": {"passed": False},
    }
    fact = f'[[reseat]]\npart = "0000:19:00.0"\ndate = 2026-03-01\nnote = {json.dumps(HOSTILE)}\n'
    return {
        "smart": json.dumps(drive, indent=1),
        "<img src=y>": xid(0, 31, f"pid=7, name={HOSTILE}, x") + stamped(9, f"{FALL} {HOSTILE}"),
        "smi": listing(model="NVIDIA " + HOSTILE, serial=HOSTILE),
        "dmi": host_files(product_name=HOSTILE, product_serial=HOSTILE),
        "node": node("n" + HOSTILE),
        "pod": pod("p" + HOSTILE, on="n" + HOSTILE),
        "facts.toml": fact,
    }
