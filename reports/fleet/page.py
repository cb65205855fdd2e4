"""A fleet's index page. It has no script, and long lists start folded, so it opens at once."""

from collections import Counter

from ..common.assets import some, template
from .reader import FleetReader, counts

RULE_HEADINGS = {
    "counted": "Real",
    "harmless": "Looks bad, is not",
    "advice": "Advice",
    "expected": "Expected here",
}


def render_index(fleet: FleetReader, parts_file: str) -> str:
    page = template("fleet.jinja")
    pressing = {host["host"] for host in fleet.pressing}
    return page.render(
        fleet=fleet,
        parts_file=parts_file,
        some=some,
        verdicts=Counter(host["verdict"] for host in fleet.hosts),
        quiet_hosts=[host for host in fleet.hosts if host["host"] not in pressing],
        shared=[finding for finding in fleet.findings if counts(finding)],
        context=[finding for finding in fleet.findings if not counts(finding)],
        rule_headings=RULE_HEADINGS,
        gaps=Counter(topic for host in fleet.hosts for topic in host["not_checked"]).most_common(),
    )
