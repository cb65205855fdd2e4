"""What a package's name and version say about a kernel or the NVIDIA driver."""

import re

# name-[epoch:]version-release.arch, with the epoch in front as yum printed it.
RPM = re.compile(
    r"(?:\d+:)?(?P<name>[\w+.-]{1,100})-(?:\d+:)?(?P<version>[\w.+~^]{1,60}-[\w.+~^]{1,80})"
    r"\.(?P<arch>x86_64|aarch64|ppc64le|i686|noarch)"
)
DEB_KERNEL = re.compile(
    r"(?:linux-image(?:-unsigned)?|(?:pve|proxmox)-kernel)-(\d+\.\d+\.\d+[\w.+~-]*?)"
    r"(?:-unsigned|-signed)?"
)
RPM_KERNEL = re.compile(r"kernel(?:-(?:uek|ml|lt|rt))?(?P<pages>-64k)?(?:-core)?")
# Packages that carry the driver's own version. Container tools and settings do not.
DRIVER = re.compile(
    r"(?:cuda-drivers|a?kmod-nvidia|libnvidia-compute|nvidia-(?:driver|dkms|open|headless|utils"
    r"|kernel-(?:source|dkms|open-dkms))|xorg-x11-drv-nvidia)(?:-[\w.-]*)?"
)
DRIVER_VERSION = re.compile(r"(?:\d+:)?(\d{3}\.\d+(?:\.\d+)?)")


def kernel_release(name: str, version: str, arch: str | None = None) -> str | None:
    """The release that the package boots, as `uname -r` prints it."""
    if (deb := DEB_KERNEL.fullmatch(name)) and not name.endswith(("-dbg", "-dbgsym")):
        return deb[1]
    if arch and (rpm := RPM_KERNEL.fullmatch(name)):
        return f"{version}.{arch}{'+64k' if rpm['pages'] else ''}"
    return None


def driver_version(name: str, version: str) -> str | None:
    """NVIDIA's version, without the distribution's revision."""
    match = DRIVER.fullmatch(name) and DRIVER_VERSION.match(version)
    return match[1] if match else None
