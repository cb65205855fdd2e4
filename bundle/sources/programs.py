"""Find a program: in the GPU Operator's driver container, on the host under --root, or on PATH."""

import os
import shutil
from pathlib import Path
from typing import List, NamedTuple, Optional

from ..options import Options

OPERATOR_DRIVER_ROOT = "run/nvidia/driver"
DRIVER_PROGRAMS = ("nvidia-smi", "nvidia-bug-report.sh", "nv-fabricmanager")
# Searched after PATH. Slurm's prolog has no PATH, and an ordinary user's lacks sbin, whose tools
# should be reported as denied, not as missing.
DIRECTORIES = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")


class Program(NamedTuple):
    path: str
    chroot: Optional[Path] = None


def driver_root(options: Options) -> Path:
    return options.driver_root or options.root / OPERATOR_DRIVER_ROOT


def find_program(name: str, options: Options, enter_root: bool = True) -> Optional[Program]:
    roots = [driver_root(options)] if name in DRIVER_PROGRAMS else []
    roots += [] if options.root == Path("/") else [options.root]
    for root in roots if enter_root else ():
        # Another system's programs need its libraries and its /etc.
        if os.geteuid() == 0 and os.path.lexists(str(root / "bin/sh")):
            for directory in DIRECTORIES:
                if os.path.lexists("{}{}/{}".format(root, directory, name)):
                    return Program("{}/{}".format(directory, name), root)
    search = [folder for folder in os.environ.get("PATH", "").split(os.pathsep) if folder]
    for root in [*roots, options.root]:
        search += _under(root)
    path = shutil.which(name, path=os.pathsep.join(search))
    return Program(path) if path else None


def _under(root: Path) -> List[str]:
    return [str(root / directory[1:]) for directory in DIRECTORIES]
