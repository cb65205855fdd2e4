"""What the forms of lspci share: addresses, and which functions are GPUs."""

import re
from collections.abc import Iterator, Sequence

from ...tables.gpus import GpuSighting
from ...tables.pci import PciDevice
from ...tables.schema import Row

ADDRESS = r"(?:[0-9a-f]{4,8}:)?[0-9a-f]{2}:[01][0-9a-f]\.[0-7]"
DISPLAY_CLASS = re.compile(r"VGA compatible|3D controller|\b030[02]\b")
NVIDIA = re.compile(r"NVIDIA|\b10de\b", re.IGNORECASE)
# The tree prints no class. The ids are those of the NVSwitch generations.
NOT_A_GPU = re.compile(r"Audio|USB|Switch|Bridge|MCP|CK804|nForce|\b(1ac2|1af1|22a3)\b", re.I)


def with_gpus(devices: Sequence[PciDevice]) -> Iterator[Row]:
    """The devices, and a sighting of each that is a physical NVIDIA GPU."""
    yield from devices
    gpus = [device for device in devices if _is_gpu(device)]
    # A card's SR-IOV functions follow it on its bus, from function 4, and look like more GPUs.
    addresses = {gpu.address or "" for gpu in gpus}
    shared = {a[:-5] for a in addresses if a.endswith(":00.4") and f"{a[:-1]}0" in addresses}
    for gpu in gpus:
        address = gpu.address or ""
        if address[:-5] not in shared or address.endswith(":00.0"):
            name = re.sub(r" \[10de(:\w+)?\]|NVIDIA Corporation ", "", gpu.name or "")
            yield GpuSighting(gpu.line, gpu.address, bus_name=name or None)


def _is_gpu(device: PciDevice) -> bool:
    if device.class_name:
        return bool(DISPLAY_CLASS.search(device.class_name) and NVIDIA.search(device.name or ""))
    if not device.name:
        return device.driver in ("nvidia", "nouveau")
    is_first_function = (device.address or "").endswith(".0") and not device.secondary_bus
    return bool(
        is_first_function and NVIDIA.search(device.name) and not NOT_A_GPU.search(device.name)
    )
