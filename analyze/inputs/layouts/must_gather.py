"""The GPU Operator's must-gather: one flat folder about many nodes."""

import re

from .base import LOOSE, PARSED, SKIPPED, Layout, Place, Role

# A bug report is made inside the driver's pod, so only its file name gives the node's name.
NODE_FILE = re.compile(r"(?:nvidia-bug-report|gpu_device_usage)_(.+)\.log(?:\.gz)?")
EVIDENCE = re.compile(r"gpu_(nodes\.(status|descr)|opera(tor|nd)_pod(?!_images).*)")
OTHER = re.compile(
    r"must-gather\..*|version|cluster_policy\..*|all_machines\.list|gpu_(nodes|operand).*"
    r"|(nvidiadrivers|openshift_version|kubevirt|hyperconverged)\.yaml"
)


class MustGather(Layout):
    kind = "must_gather"
    marker = r"(?:must-gather(?:\.stderr)?\.log|gpu_nodes\.\w+|gpu_opera(?:tor|nd)_[^/]*)$"
    top_folder = r"nvidia-gpu-operator_\d{8}_\d+/"

    def role(self, name: str) -> Role:
        if NODE_FILE.fullmatch(name) or EVIDENCE.fullmatch(name):
            return PARSED
        return SKIPPED if OTHER.fullmatch(name) else LOOSE

    def place(self, name: str) -> Place | None:
        node = NODE_FILE.fullmatch(name)
        return Place(node[1]) if node else None
