"""Which work is on this host: Kubernetes and Slurm."""

import os
import re
import time
from pathlib import Path
from typing import Optional

from ..options import Options
from ..probe import Answer, FollowUp, Probe, ProbeList
from ..scrub import kubernetes
from ..scrub.processes import slurm_job
from ..scrub.text import masked
from ..sources import Scrub
from ..sources.command import Command
from .common import example, log_files

CHECKPOINT = "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint"
POD_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"
JOB_HISTORY_S = 7 * 86400
MAX_JOBS = 32
SACCT_FIELDS = (
    "JobID,JobName,User,Account,Partition,State,ExitCode,Submit,Start,End,NodeList,AllocTRES"
)


def kubernetes_probes(options: Options) -> ProbeList:
    node = options.node

    def kubectl(name: str, scrub: Scrub, *arguments: str) -> Probe:
        # No cache, which would change the host. The kubeconfig is the caller's, not under --root.
        command = Command(
            "kubectl",
            *arguments,
            "--cache-dir=/dev/null",
            scrub=scrub,
            unavailable=_no_cluster,
            all_or_nothing=True,  # When refused, kubectl still prints an empty list.
            enter_root=False,
        )
        return Probe("kubernetes/" + name, "kubernetes", command, calls=["kubectl"])

    def listing(name: str, scrub: Scrub, selector: str, *what: str) -> Probe:
        return kubectl(name, scrub, "get", *what, "--field-selector=" + selector, "-o", "json")

    about = "involvedObject.kind="
    return [
        log_files(
            "kubernetes",
            "kubelet_checkpoint",
            CHECKPOINT,
            kubernetes.device_checkpoint,
            dated=False,
            quick=True,
        ),
        listing("pods.json", kubernetes.pods, "spec.nodeName=" + node, "pods", "-A"),
        listing("node.json", kubernetes.nodes, "metadata.name=" + node, "nodes"),
        kubectl("describe-node.txt", kubernetes.node_description, "describe", "node", node),
        kubectl("nodes.txt", masked, "get", "nodes", "-o", "wide"),
        listing(
            "node-events.json",
            kubernetes.node_events,
            about + "Node,involvedObject.name=" + node,
            "events",
            "-A",
        ),
        listing("pod-events.json", kubernetes.pod_events(node), about + "Pod", "events", "-A"),
    ]


def _no_cluster(_: Options) -> Optional[str]:
    """With no server configured, kubectl would try localhost:8080, which nobody named."""
    configs = os.environ.get("KUBECONFIG") or os.environ.get("HOME", "") + "/.kube/config"
    text = b""
    for path in configs.split(os.pathsep):
        if os.access(path, os.R_OK) and Path(path).is_file():
            text += Path(path).read_bytes()
    if re.search(rb"current-context\"?: *[\"']?\w", text) and b"server" in text:
        return None
    if "KUBERNETES_SERVICE_HOST" in os.environ and os.access(POD_TOKEN, os.R_OK):
        return None
    return "no kubeconfig with a current context; set KUBECONFIG"


def slurm_probes(options: Options) -> ProbeList:
    node = os.environ.get("SLURMD_NODENAME") or options.node.split(".")[0]
    start = time.localtime(options.since or time.time() - JOB_HISTORY_S)
    sacct = Command(
        "sacct",
        "--allusers",
        "--allocations",
        "--parsable2",
        "--nodelist=" + node,
        "--starttime=" + time.strftime("%Y-%m-%dT%H:%M:%S", start),
        "--format=" + SACCT_FIELDS,
    )
    return [
        _slurm("node", Command("scontrol", "show", "node", node, scrub=masked)),
        _slurm("squeue", Command("squeue", "--all", "--nodelist=" + node))._replace(
            follow_up=FollowUp(_job_probes, example("JOB PARTITION"))
        ),
        _slurm("sacct", sacct),
    ]


def _job_probes(queue: Answer) -> ProbeList:
    """Only the detailed record says which GPUs a job holds."""
    jobs = re.findall(r"^ *(\d[\d_+]*|JOB) ", queue.text, re.MULTILINE)
    return [
        _slurm("job-" + job, Command("scontrol", "show", "job", "-d", job, scrub=slurm_job))
        for job in list(dict.fromkeys(jobs))[:MAX_JOBS]
    ]


def _slurm(name: str, command: Command) -> Probe:
    return Probe("slurm/{}.txt".format(name), "slurm", command, calls=["slurm"])
