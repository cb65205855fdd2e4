"""What the operator named: pages to scrape, paths to probe and files to include."""

import os
from pathlib import Path
from typing import List

from ..options import Options
from ..probe import Answer, FollowUp, Probe, ProbeList
from ..sources.command import Command
from ..sources.logs import IncludedFile, Tree
from ..sources.web import Page
from .common import example, slug

PINGS = 20


def scrapes(options: Options) -> ProbeList:
    return [
        Probe("metrics/scrape-{}.prom".format(number), "metrics", Page(url), large=True)
        for number, url in enumerate(options.scrape_urls, 1)
    ]


def paths(options: Options) -> List[ProbeList]:
    """A lane for each command, since they spend their time waiting."""
    lanes = []
    for host in options.ping_hosts:
        # Exit code 1 means that nothing came back, which is an answer.
        ping = Command(
            "ping", "-n", "-c", str(PINGS), "-i", "0.25", "-W", "2", host, ok_codes=(0, 1)
        )
        route = Command("traceroute", "-n", "-w", "1", "-m", "20", host)
        report = Command("mtr", "-n", "--report-wide", "-c", "5", host)
        for command in (ping, route, report):
            tool = command.argv[0]
            name = "network/{}-{}.txt".format(tool, slug(host))
            lanes.append([Probe(name, "path_probe", command)])
    return lanes


def includes(options: Options) -> ProbeList:
    return [_include(number, path) for number, path in enumerate(options.includes, 1)]


def _include(number: int, top: str) -> Probe:
    folder = "included/{}".format(number)
    parent = Path(os.path.normpath(top)).parent

    def each(listing: Answer) -> ProbeList:
        probes = []
        for line in listing.text.split("\n"):
            path = Path(os.path.normpath(os.fsdecode(line.encode("utf-8", "surrogateescape"))))
            if line and parent in path.parents:
                inside = os.fsencode(str(path.relative_to(parent))).decode("utf-8", "replace")
                probes.append(
                    Probe(folder + "/" + inside, "included", IncludedFile(str(path)), log=True)
                )
        return probes

    follow_up = FollowUp(each, example(top))
    return Probe(folder + ".list", "included", Tree(top), lookup_only=True, follow_up=follow_up)
