"""Run SQL that is not ours: in another process, read-only, with no files and within limits."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...rules import Query
from ..store.database import Database, Record

WORKER = Path(__file__).with_name("sandbox_worker.py")
SECONDS = 10.0
LIMITS = {"memory_bytes": 1 << 30, "most_rows": 10_000, "longest_text": 1000}


def run_sandboxed(
    database: Database, queries: Sequence[Query], required: Sequence[str] = ()
) -> list[list[Record] | str]:
    """Each query's rows, or why it gave none. One that kills the worker costs only itself."""
    answers: list[list[Record] | str] = []
    with tempfile.TemporaryDirectory(prefix="gpu-inquest-") as folder:
        copy = Path(folder, "case.duckdb")
        database.save(copy)
        request = {"database": str(copy), "seconds": SECONDS, "required": required, **LIMITS}
        while waiting := queries[len(answers) :]:
            done = subprocess.run(
                [sys.executable, "-P", str(WORKER)],
                input=json.dumps(request | {"queries": [(q.sql, q.thresholds) for q in waiting]}),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
            lines = done.stdout.split("\n")[:-1]  # The last is empty, or was cut short.
            answers += [
                answer["rows"] if "rows" in answer else answer["problem"]
                for answer in map(json.loads, lines)
            ]
            if len(lines) < len(waiting):
                answers.append(_cause_of_death(done.stderr))
    return answers


def _cause_of_death(errors: str) -> str:
    if "Timeout (" in errors:
        return f"it ran for more than {SECONDS:g} s"
    last = errors.strip().rpartition("\n")[2][:200]
    return "its process died" + (f": {last}" if last else ", perhaps for lack of memory")
