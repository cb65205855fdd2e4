"""Pods, nodes and events from kubectl's JSON and YAML, and the kubelet's device checkpoint."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from ...base.values import Fields, integer, utc_time
from ...inputs.text import Chunk
from ...tables.kubernetes import (
    UNNAMED,
    KubernetesDevice,
    KubernetesEvent,
    KubernetesNode,
    KubernetesPod,
)
from ...tables.schedulers import EmptyListing
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import list_parser, parser
from ..document import CONTEXT_LINES, Document, Node
from ..json_items import LIST_START, ItemReader
from .kubernetes_fields import (
    GPU_RESOURCE,
    KIND,
    ROUTINE,
    add_condition,
    gpu_resource,
    gpu_units,
    message,
    node_labels,
    pod_labels,
)
from .kubernetes_yaml import yaml_documents

JSON_SIGNATURE = (
    r'"kind"\s*:\s*"(Pod|Node|Event)(List)?"|"(nodeInfo|involvedObject)"\s*:\s*\{|"qosClass"\s*:'
)
FIRST_KEY = r'\{\s*"(apiVersion|kind|metadata)"\s*:'
JSON_LIST = rf"\A\s*{LIST_START}\s*{FIRST_KEY}"
EMPTY_JSON_LIST = (
    r'"items"\s*:\s*\[\s*\]\s*,\s*"kind"\s*:\s*"(Pod|Node|Event)?List"'
    r'|"kind"\s*:\s*"(Pod|Node|Event)List"[^\[]*"items"\s*:\s*\[\s*\]'
)
LIST_KIND = re.compile(r'"kind"\s*:\s*"(\w*)List"')
YAML_SIGNATURE = r"^(- |  )?kind: (Pod|Node|Event)(List)?$"
COMMON_WORDS = r"No resources found\.?$|Unable to connect to the server: (?!dial tcp|net/http|x509)"
KUBECTL = r"kube|k8s|\boc[ _]|pods|nodes|events"
KUBECTL_ERROR = (
    r"^(?:The connection to the server \S+ was refused|Unable to connect to the server: "
    r"|Error from server \(\w+\): |error: You must be logged in to the server"
    r"|No resources found(?: in \S+ namespace)?\.?$)"
)
# Lists from the API, and older support bundles, leave out each item's kind.
KIND_BY_STATUS_KEY = {"nodeInfo": "Node", "allocatable": "Node", "qosClass": "Pod", "phase": "Pod"}


@list_parser(KIND, JSON_SIGNATURE, JSON_LIST)
def json_objects(chunks: Iterable[Chunk]) -> Iterator[Row]:
    quoted = 0
    for item in ItemReader(chunks):
        listed = LIST_KIND.search(item.heading)
        for row in _objects(item.node, listed[1] if listed else ""):
            yield row
            if _is_routine(row):
                excerpts = item.excerpts({row.line}, 0)
            else:
                cited = {row.line, *getattr(row, "lines", {}).values()}
                excerpts = item.excerpts(cited, CONTEXT_LINES)
            for excerpt in excerpts:
                if excerpt.line != quoted:  # One item may end on the line where the next starts.
                    quoted = excerpt.line
                    yield excerpt


@parser(KIND, EMPTY_JSON_LIST)
def empty_json_list(document: Document) -> Iterator[Row]:
    for top in document.json():
        yield from _if_empty(top, document.hint)


@parser(KIND, YAML_SIGNATURE)
def yaml_objects(document: Document) -> Iterator[Row]:
    for top in yaml_documents(document):
        if isinstance(top, Node):
            yield from _if_empty(top, document.hint)
            yield from _objects(top, "")
        else:
            yield top


@parser(KIND, r'^[ \t]*"?(capacity|allocatable)"?: ?\{?\n(.*\n){0,12}[ \t]*"?(nvidia|amd)\.com/')
def node_fragment(document: Document) -> Iterator[Row]:
    """A node's counts, cut from its JSON or YAML."""
    if re.search(r'\bkind"?: ?"?Node|nodeInfo', document.text):
        return
    fields, column = Fields(), None
    for number, text in document:
        key, _, value = (part.strip(' ",{') for part in text.partition(":"))
        if not value:
            column = f"gpu_{key}" if key in ("capacity", "allocatable") else None
            if column in fields.values:
                break
        elif column:
            fields.add(column, gpu_units({key: value}), number)
    if fields.values:
        line = min(fields.lines.values())
        yield KubernetesNode(line, UNNAMED, lines=fields.lines, **fields.values)


@parser(KIND, KUBECTL_ERROR)
def kubectl_error(document: Document) -> Iterator[Row]:
    for number, text in document:
        if re.match(COMMON_WORDS, text) and not document.names(KUBECTL, number):
            continue
        if re.match(KUBECTL_ERROR, text):
            yield ParseIssue(number, text[:300], failed_capture=True)
            return


@parser("kubelet_checkpoint", r'"PodDeviceEntries"\s*:')
def device_checkpoint(document: Document) -> Iterator[Row]:
    for top in document.json():
        entries = top["Data"]["PodDeviceEntries"] or top["PodDeviceEntries"]
        with_gpus = [e for e in entries if GPU_RESOURCE.fullmatch(e["ResourceName"].text or "")]
        if not with_gpus:
            yield EmptyListing(entries.line, "devices")
        for entry in with_gpus:
            uid, resource = entry["PodUID"].text or "", entry["ResourceName"].text or ""
            # Old kubelets kept one list, and newer ones a list for each NUMA node.
            lists = [ids for _, ids in entry["DeviceIDs"].fields()] or [entry["DeviceIDs"]]
            for written, line in {i.text or "": i.line for ids in lists for i in ids}.items():
                device, _, slot = written.partition("::")
                container = entry["ContainerName"].text
                yield KubernetesDevice(line, uid, container, resource, device, integer(slot))


def _if_empty(top: Node, hint: str) -> Iterator[Row]:
    listed = (top["kind"].text or "").removesuffix("List")
    # "No events" is an answer, since they expire. "No pods" more likely means a wrong node name.
    if top["items"].value == [] and (listed or "event" in hint):
        yield EmptyListing(top["items"].line, f"{listed or 'event'}s".lower())
    elif top["items"].value == []:
        yield ParseIssue(top["items"].line, "kubectl found nothing", failed_capture=True)


def _objects(top: Node, listed: str) -> Iterator[KubernetesEvent | KubernetesNode | KubernetesPod]:
    """`listed` is the kind that the list around `top` gives its items, if any."""
    listed = listed or (top["kind"].text or "").removesuffix("List")
    for item in list(top["items"]) or list(top) or [top]:
        guessed = (kind for key, kind in KIND_BY_STATUS_KEY.items() if item["status"][key])
        kind = item["kind"].text or listed or next(guessed, "Event")
        name = item["metadata"]["name"]
        if kind == "Event":
            yield from _event(item)
        elif name.text and kind == "Node":
            yield _node(item, name.line, name.text)
        elif name.text and kind == "Pod":
            yield _pod(item, name.line, name.text)


def _is_routine(row: Row) -> bool:
    """Most of a cluster's pods have no GPU and nothing to explain. Only their names are quoted."""
    return (
        isinstance(row, KubernetesPod)
        and row.phase in ("Running", "Succeeded")
        and not (row.gpus or row.reason or row.exit_code)
    )


def _texts(mapping: Node) -> dict[str, str | None]:
    return {key: value.text for key, value in mapping.fields()}


def _node(node: Node, line: int, name: str) -> KubernetesNode:
    status, fields = node["status"], Fields()
    for condition in status["conditions"]:
        holds, at = condition["status"].text == "True", condition["status"].line
        if condition["type"].text == "Ready":
            fields.set("ready", holds, at)
            fields.set("ready_since", utc_time(condition["lastTransitionTime"].text), at)
            fields.set("seen_at", utc_time(condition["lastHeartbeatTime"].text), at)
            fields.set("message", message(condition["message"].text), condition["message"].line)
        elif condition["type"].text and condition["status"].text:
            add_condition(fields, condition["type"].text, condition["status"].text, at)
    for key in ("capacity", "allocatable"):
        resources = _texts(status[key])
        if first := next(filter(GPU_RESOURCE.fullmatch, resources), None):
            fields.set(f"gpu_{key}", gpu_units(resources), status[key][first].line)
    spec = node["spec"]
    fields.set("cordoned", spec["unschedulable"].flag, spec["unschedulable"].line)
    taints = [f"{taint['key'].text}:{taint['effect'].text}" for taint in spec["taints"]]
    labelled = node_labels(_texts(node["metadata"]["labels"]))
    return KubernetesNode(
        line, name, lines=fields.lines, taints=taints or None, **labelled, **fields.values
    )


def _pod(pod: Node, line: int, name: str) -> KubernetesPod:
    metadata, status, fields = pod["metadata"], pod["status"], Fields()
    statuses = [*status["initContainerStatuses"], *status["containerStatuses"]]
    conditions = {condition["type"].text: condition for condition in status["conditions"]}
    absent = status["absent"]
    scheduling = conditions.get("PodScheduled", absent)
    disruption = conditions.get("DisruptionTarget", absent)
    explanations = [
        status,
        *([disruption] if disruption["status"].text == "True" else []),
        *(container["state"]["waiting"] for container in statuses),
        *([scheduling] if scheduling["status"].text == "False" else []),
    ]
    for explained in explanations:
        if (reason := explained["reason"]).text and reason.text not in ROUTINE:
            fields.set("reason", reason.text, reason.line)
            fields.set("message", message(explained["message"].text), explained["message"].line)
            break
    endings = [c[state]["terminated"] for c in statuses for state in ("state", "lastState")]
    endings = list(filter(None, endings))
    endings.sort(key=lambda ending: _finished(ending) or datetime.min, reverse=True)
    if failure := next((ending for ending in endings if ending["exitCode"].integer), None):
        fields.set("exit_code", failure["exitCode"].integer, failure["exitCode"].line)
        fields.set("exit_reason", failure["reason"].text, failure["reason"].line)
        fields.set("failed_at", _finished(failure), failure["finishedAt"].line)
        if not failure["reason"].text or "Start" in failure["reason"].text:
            fields.set("message", message(failure["message"].text), failure["message"].line)
    fields.set("phase", status["phase"].text, status["phase"].line)
    containers = list(pod["spec"]["containers"])
    asks = [_gpus_asked(container["resources"]) for container in containers]
    with_gpus = [c for c, asked in zip(containers, asks, strict=True) if gpu_units(asked)]
    owner = next(iter(metadata["ownerReferences"]), None)
    finished = status["phase"].text in ("Succeeded", "Failed")
    scheduled = scheduling["status"].text == "True"
    return KubernetesPod(
        line=line,
        lines=fields.lines,
        namespace=metadata["namespace"].text,
        name=name,
        uid=metadata["uid"].text,
        node=pod["spec"]["nodeName"].text,
        gpus=sum(gpu_units(asked) or 0 for asked in asks),
        gpu_resource=next(filter(None, map(gpu_resource, asks)), None),
        restarts=sum(min(c["restartCount"].integer or 0, 2**31) for c in statuses)
        if statuses
        else None,
        created_at=utc_time(metadata["creationTimestamp"].text),
        scheduled_at=utc_time(scheduling["lastTransitionTime"].text) if scheduled else None,
        started_at=utc_time(status["startTime"].text),
        ended_at=_finished(endings[0]) if finished and endings else None,
        owner=f"{owner['kind'].text}/{owner['name'].text}" if owner else None,
        image=next((c["image"].text for c in (*with_gpus, *containers)), None),
        **pod_labels(_texts(metadata["labels"])),
        **fields.values,
    )


def _gpus_asked(resources: Node) -> dict[str, str | None]:
    asked = resources["limits"] or resources["requests"]
    names = asked.value if isinstance(asked.value, dict) else ()
    return {name: asked[name].text for name in names if GPU_RESOURCE.fullmatch(name)}


def _finished(ending: Node) -> datetime | None:
    return utc_time(ending["finishedAt"].text)


def _event(event: Node) -> Iterator[KubernetesEvent]:
    """The core API and events.k8s.io name the same fields differently."""
    subject, words = (
        event["involvedObject"] or event["regarding"],
        event["message"] or event["note"],
    )
    if not subject["name"].text or not event["reason"].text:
        return
    first = event["firstTimestamp"] or event["deprecatedFirstTimestamp"] or event["eventTime"]
    first = first or event["metadata"]["creationTimestamp"]
    last = event["series"]["lastObservedTime"] or event["lastTimestamp"]
    last = last or event["deprecatedLastTimestamp"] or first
    count = event["series"]["count"] or event["count"] or event["deprecatedCount"]
    yield KubernetesEvent(
        line=(words or event["reason"]).line,
        namespace=subject["namespace"].text,
        object_kind=(subject["kind"].text or "pod").lower(),
        name=subject["name"].text,
        warning=event["type"].text == "Warning",
        reason=event["reason"].text,
        message=message(words.text) or "",
        repeats=count.integer or 1,
        first_at=utc_time(first.text),
        last_at=utc_time(last.text),
        node=(event["source"] or event["deprecatedSource"])["host"].text,
    )
