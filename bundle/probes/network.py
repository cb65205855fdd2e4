"""InfiniBand and Ethernet ports."""

import re
from pathlib import Path

from ..probe import CONTEXT, Answer, FollowUp, Probe, ProbeList
from ..scrub.text import keep_lines
from ..sources.command import Command
from ..sources.files import Files, link_target
from ..sources.logs import Paths
from .common import example, slug

IB_PORTS = "/sys/class/infiniband/*/ports/*"
IB_COUNTERS = IB_PORTS + "/{counters,hw_counters}/*"
NIC_COUNTERS = "/sys/class/net/*/{carrier_changes,statistics/*}"
MAX_NICS = 32
_CONTAINER_PORT = re.compile(r"lo$|veth|cali|lxc|cni|docker|br-|flannel|cilium|tunl|tap|vnet|kube")
_UNSUPPORTED = "not supported|no stats available|Cannot get [Mm]odule EEPROM|netlink error"
# A NIC has counters for each of its queues, thousands in all.
_WHOLE_PORT = keep_lines(rb"^(?! *(?:[rt]x|ch|queue)[_-]?(?:queue[_-])?\d+[_.])")


def not_a_container_port(path: Path) -> bool:
    port = re.search(r"/sys/class/net/([^/]+)", str(path))
    return not port or not _CONTAINER_PORT.match(port.group(1))


def probes() -> ProbeList:
    infiniband = Files(
        "/sys/class/infiniband/*/{fw_ver,hca_type,board_id}",
        ("/sys/class/infiniband/*/device", link_target),
        IB_PORTS + "/{state,phys_state,rate,link_layer,lid,sm_lid}",
        IB_COUNTERS,
        absent="no InfiniBand device",
    )
    nics = Files(
        "/sys/class/net/*/{operstate,carrier,speed,duplex,mtu,type,flags}",
        ("/sys/class/net/*/{device,master}", link_target),
        NIC_COUNTERS,
        "/proc/net/{snmp,netstat,bonding/*}",
        wanted=not_a_container_port,
    )
    return [
        Probe("network/infiniband.txt", "infiniband", infiniband, quick=True),
        Probe("network/nics.txt", "nic", nics, quick=True),
        Probe("network/ibstat.txt", "infiniband", Command("ibstat")),
        Probe(
            "network/ports.list",
            CONTEXT,
            Paths("/sys/class/net/*/device"),
            lookup_only=True,
            follow_up=FollowUp(_port_probes, example("/sys/class/net/PORT/device")),
        ),
    ]


def _port_probes(devices: Answer) -> ProbeList:
    ports = sorted(Path(path).parent.name for path in devices.text.splitlines())
    return [
        Probe(
            "network/ethtool-{}{}.txt".format(slug(port), suffix),
            "nic",
            Command("ethtool", *flags, port, scrub=_WHOLE_PORT, absent=_UNSUPPORTED),
            root=suffix == "-module",
            calls=["ethtool"],
        )
        for port in ports[:MAX_NICS]
        for suffix, flags in (("", []), ("-counters", ["-S"]), ("-module", ["-m"]))
    ]
