"""The ledgers of two captures side by side."""

import json

import pytest

from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.compare.comparison import Choices, Step, compare, open_comparison
from gpu_inquest.reports.comparison.document import comparison_document
from gpu_inquest.reports.comparison.page import render_comparison_html
from tests.support import ROOT, run, write_files
from tests.support.ledger_records import allocations, at, completions, inventory

SHARED = ROOT.parent / "shared" / "ledger"


def shift(folder, start, hours, outputs, job="train", gpus=4):
    """Two of the pool's GPUs are held throughout."""
    done = [(f"out{n}", start + hours * n / outputs, "accepted") for n in range(outputs)]
    files = {
        "gpus.txt": inventory(gpus),
        "allocations.csv": allocations(
            *((job, gpu, "gpu", start, start + hours) for gpu in (0, 1))
        ),
        "completions.csv": completions(*done),
    }
    return write_files(folder, **files), (at(start), at(start + hours))


def test_the_gain_and_what_makes_work_unlike(tmp_path):
    paths, windows = zip(
        shift(tmp_path / "before", 1, 10, 100),
        shift(tmp_path / "unlike", 13, 5, 40, job="serve", gpus=8),
        shift(tmp_path / "after", 25, 10, 125),
        strict=True,
    )
    site = write_files(tmp_path, **{"site.toml": "[ledger]\ncost_per_gpu_hour = 2.0\n"})
    settings = Settings(windows=windows, site=site / "site.toml")
    with open_comparison(paths, Choices(), settings) as database:
        document = comparison_document(database.connection)
        compare(database, [Step(1, "before"), Step(2, "unlike")])
        unlike = comparison_document(database.connection)["ledgers"]
    like = document["ledgers"]
    assert [side["accepted"] for side in like["sides"]] == [100, 40, 125]
    assert (like["gain"], like["warnings"]) == (25, [])
    assert [like[name] for name in ("unit_cost_change", "gpu_hours_freed")] == pytest.approx(
        [-0.2, 4]
    )
    assert "25 more accepted (+25.0%); unit cost down 20.0%" in render_comparison_html(document)
    assert unlike["summary"].startswith("60 fewer accepted (-60.0%); unit cost up 150.0%")
    assert [text.partition(",")[0] for text in unlike["warnings"]] == [
        "The windows last 10.0 and 5.0 hours",
        "The pools have 4 and 8 GPUs",
        "The pool was 50% allocated",
        "No job or pod has the same name in both windows",
    ]


@pytest.mark.skipif(not SHARED.exists(), reason="the worked example is kept in ../shared")
def test_the_shared_worked_example(tmp_path):
    options = ["--site", SHARED / "site.toml", "--json", "-"]
    for day in (2, 3):
        options += ["--since", f"2026-03-0{day}T08:00Z", "--until", f"2026-03-0{day}T18:00Z"]
    done = run(
        "analyze", "compare", SHARED / "impaired", SHARED / "recovered", *options, cwd=tmp_path
    )
    assert json.loads(done.stdout)["ledgers"]["summary"] == (
        "1,800 more accepted (+35.7%); unit cost down 26.3%; "
        "the earlier output would now take 53.1 allocated GPU-hours, which frees 18.9"
    )
