"""Kubernetes objects, in the same columns whichever format they came in."""

from datetime import datetime
from typing import Annotated, NamedTuple

from .schema import IDENTIFYING, table
from .sources import Line

Namespace = Annotated[str | None, "Namespace", IDENTIFYING]
UNNAMED = "(unnamed)"  # A fragment may lack the line that names its object.
NO_LINES: dict[str, int] = {}


@table("k8s_node")
class KubernetesNode(NamedTuple):
    """A cluster node. Its GPU counts are schedulable units, which sharing and MIG multiply."""

    line: Line
    name: Annotated[str, "Node name", IDENTIFYING]
    ready: Annotated[bool | None, "Its Ready condition"] = None
    cordoned: Annotated[bool, "It takes no new pods"] = False
    gpu_capacity: Annotated[int | None, "GPU units that it has"] = None
    gpu_allocatable: Annotated[int | None, "GPU units that it offers"] = None
    lines: Annotated[dict[str, int], "The evidence line of some columns"] = NO_LINES
    ready_since: Annotated[datetime | None, "When the Ready condition last changed, UTC"] = None
    message: Annotated[str | None, "What the Ready condition says", IDENTIFYING] = None
    conditions: Annotated[dict[str, str] | None, "Its other conditions, with their status"] = None
    gpu_requested: Annotated[int | None, "GPU units that its pods hold"] = None
    gpu_labelled: Annotated[int | None, "GPUs, or MIG slices, by its nvidia.com/gpu.count"] = None
    sharing: Annotated[str | None, "none, time-slicing or mps, by its labels"] = None
    replicas: Annotated[int | None, "Sharing slots on each GPU"] = None
    mig_strategy: Annotated[str | None, "none, single or mixed"] = None
    taints: Annotated[list[str] | None, "Its taints, as key:effect", IDENTIFYING] = None
    seen_at: Annotated[datetime | None, "Its last heartbeat, UTC"] = None


@table("k8s_pod")
class KubernetesPod(NamedTuple):
    """A pod's placement and state when it was listed."""

    line: Line
    namespace: Namespace
    name: Annotated[str, "Pod name", IDENTIFYING]
    node: Annotated[str | None, "The node that it is bound to", IDENTIFYING] = None
    phase: Annotated[str | None, "Pod phase"] = None
    gpus: Annotated[int | None, "GPU units that it asked for"] = None
    restarts: Annotated[int | None, "Restarts of all its containers"] = None
    started_at: Annotated[datetime | None, "When the node took it, UTC"] = None
    failed_at: Annotated[datetime | None, "When a container last ended with an error, UTC"] = None
    exit_code: Annotated[int | None, "The exit code of the container that last failed"] = None
    lines: Annotated[dict[str, int], "The evidence line of some columns"] = NO_LINES
    uid: Annotated[str | None, "Pod UID"] = None
    reason: Annotated[str | None, "Why it is not running, such as Evicted or ErrImagePull"] = None
    message: Annotated[str | None, "The message that goes with `reason`", IDENTIFYING] = None
    exit_reason: Annotated[str | None, "Why a container last failed, such as OOMKilled"] = None
    created_at: Annotated[datetime | None, "When it was submitted, UTC"] = None
    scheduled_at: Annotated[datetime | None, "When it was given a node, UTC"] = None
    ended_at: Annotated[datetime | None, "When a finished pod's last container ended, UTC"] = None
    age_s: Annotated[int | None, "Its age, where a table gives no time"] = None
    gpu_resource: Annotated[str | None, "What it asked for, such as nvidia.com/mig-1g.5gb"] = None
    owner: Annotated[str | None, "Its controller, as Kind/name", IDENTIFYING] = None
    image: Annotated[str | None, "Its GPU container's image, else the first's", IDENTIFYING] = None
    version: Annotated[str | None, "Its model or release version label", IDENTIFYING] = None
    rank: Annotated[int | None, "Its index within its job, by its labels"] = None


@table("k8s_event")
class KubernetesEvent(NamedTuple):
    """A Kubernetes event. Tables and `describe` give ages in place of times."""

    line: Line
    namespace: Namespace
    object_kind: Annotated[str, "What it is about, in lower case: pod, node, job and so on"]
    name: Annotated[str, "That object's name", IDENTIFYING]
    warning: Annotated[bool, "Its type is Warning"]
    reason: Annotated[str, "Reason"]
    message: Annotated[str, "Message", IDENTIFYING]
    repeats: Annotated[int, "How often it occurred"] = 1
    first_at: Annotated[datetime | None, "First occurrence, UTC"] = None
    last_at: Annotated[datetime | None, "Last occurrence, UTC"] = None
    first_age_s: Annotated[int | None, "Age of the first occurrence when listed"] = None
    last_age_s: Annotated[int | None, "Age of the last occurrence when listed"] = None
    node: Annotated[str | None, "The node that reported it", IDENTIFYING] = None


@table("k8s_device")
class KubernetesDevice(NamedTuple):
    """A GPU, MIG slice or sharing slot that the kubelet gave to a container."""

    line: Line
    pod_uid: Annotated[str, "Pod UID"]
    container: Annotated[str | None, "Container name", IDENTIFYING]
    resource: Annotated[str, "Resource name"]
    device: Annotated[str, "The UUID of a GPU or MIG slice, or an index"]
    slot: Annotated[int | None, "The replica's number, if the device is shared"]
