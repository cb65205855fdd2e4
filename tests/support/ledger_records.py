"""Simulated records of a four-GPU host over one day. Times are hours of 4 May 2026, UTC."""

from datetime import UTC, datetime, timedelta

from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.reports.common.ledger import ledger_document
from tests.support import open_each, write_each, write_input

DAY = datetime(2026, 5, 4, tzinfo=UTC)
WINDOW = ("2026-05-04T08:00:00Z", "2026-05-04T18:00:00Z")
ISO = "%Y-%m-%dT%H:%M:%SZ"


def at(hour, form=ISO):
    time = DAY + timedelta(hours=hour)
    return form(time) if callable(form) else time.strftime(form)


def uuid(index):
    return f"GPU-51a1ed00-0000-4000-8000-{index:012x}"


def inventory(count=4, first=0):
    return "".join(f"GPU {n}: NVIDIA L4 (UUID: {uuid(first + n)})\n" for n in range(count))


def allocations(*rows, form=ISO, node="sim1"):
    """Each row is a job, a GPU's number or a device's name, a kind, a start and an end."""
    lines = [
        f"{job},{node},{uuid(gpu) if isinstance(gpu, int) else gpu},{kind},"
        f"{at(start, form)},{at(end, form) if end else ''}\n"
        for job, gpu, kind, start, end in rows
    ]
    return "job,node,device,kind,start,end\n" + "".join(lines)


def completions(*rows, form=ISO):
    lines = [f"train,{name},{at(hour, form)},{status}\n" for name, hour, status in rows]
    return "job,id,time,status\n" + "".join(lines)


# 10 + 6 whole hours, 5 hours under 12 slot-hours, and 4 under 6 partition-hours.
HELD = (
    ("train", 0, "gpu", 6, 20),
    ("train", 1, "gpu", 8, 12),
    ("tune", 1, "gpu", 11, 14),
    *((f"notebook{n}", 2, "slot", 8 + n, 13) for n in range(3)),
    ("small", 3, "mig", 14, None),
    ("tiny", 3, "mig", 16, 18),
)
# 100 accepted in the window, one of them twice and one after a failure; three attempts lost.
DONE = (
    ("early", 7.5, "accepted"),
    *((f"out{n}", 8 + n / 10, "accepted") for n in range(100)),
    ("out7", 15, "accepted"),
    ("out90", 9, "failed"),
    ("gone", 10, "failed"),
    ("stopped", 11, "cancelled"),
    ("after", 18, "accepted"),
)


def example(form=ISO):
    return {
        "gpus.txt": inventory(),
        "allocations.csv": allocations(*HELD, form=form),
        "completions.csv": completions(*DONE, form=form),
    }


def ledgers(folder, inputs, terms="", windows=None, **settings):
    """The ledger of each named input, all from one analysis."""
    site = write_input(folder / "site", f"[ledger]\n{terms}")
    spans = [(windows or {}).get(name, WINDOW) for name in inputs]
    chosen = Settings(site=site, windows=spans, **settings)
    with open_each(write_each(folder, inputs), chosen) as cases:
        return {name: ledger_document(case) for name, case in cases.items()}


def figures(ledger, names):
    return [ledger.get(name, ledger.get(f"{name}_gpu_hours", "no key")) for name in names.split()]


def notes(ledger):
    return {note["kind"]: note["text"] for note in ledger["notes"]}
