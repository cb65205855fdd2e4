"""The manual's own commands, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

OURS = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"```sh\n(.*?)```", text, re.DOTALL)


def shell(script, folder, **environment):
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


def test_the_readme_works_an_incident(demo_bundle, tmp_path):
    make, collect, *analyse = blocks("README.md")[0].splitlines()
    shell(make, tmp_path, **OURS)
    # The real host is not the test's to read, so the collector gets an empty one.
    on_empty_host = collect.replace("sudo python3", f"PATH=/nowhere {sys.executable}")
    shell(on_empty_host.replace("-o", f"--root {tmp_path} --quick -o", 1), tmp_path)
    assert (tmp_path / "bundle.tgz").stat().st_size > 0
    shutil.copyfile(demo_bundle, tmp_path / "bundle.tgz")
    assert shell("\n".join(analyse), tmp_path, **OURS).startswith("REPLACE")
    assert (tmp_path / "bundle-report.html").exists()
    assert list(tmp_path.glob("*.zip"))


def test_the_options_page(demo_bundle, tmp_path):
    shutil.copyfile(demo_bundle, tmp_path / "bundle.tgz")
    printed = shell("".join(blocks("docs/analyzing.md")), tmp_path, **OURS)
    assert '"verdict": "replace"' in printed
    assert "memory/row_remap_failure" in printed
    assert "xid/fell_off_bus" in printed
    assert (tmp_path / "timeline.csv").read_text().startswith("first_utc,")


@pytest.mark.skipif(not os.environ.get("CI"), reason="it downloads every dependency; set CI=true")
def test_an_install_from_a_folder_of_wheels(demo_bundle, tmp_path):
    connected, offline = blocks("docs/installing.md")
    ignored = shutil.ignore_patterns(".*", "build", "__pycache__")
    checkout = shutil.copytree(ROOT, tmp_path / "checkout", symlinks=True, ignore=ignored)
    shell(connected, checkout, **OURS)
    shutil.move(checkout / "wheels", tmp_path)
    shutil.rmtree(checkout)
    printed = shell(f"{offline}inquest/bin/analyze {demo_bundle}", tmp_path, **OURS)
    assert re.search(r"^gpu-inquest \d.*\nREPLACE", printed, re.MULTILINE)
