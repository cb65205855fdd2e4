"""Fuzz the parsers with atheris, starting from the samples and rule cases. Not run in CI.

    pip install -e '.[fuzz]'
    python scripts/fuzz.py FOLDER [-max_total_time=300] [other libFuzzer options]

Each distinct failure is printed once, and its input is kept in FOLDER. The loader would report
such an input as damaged and lose the rest of it, where a parser should skip the line.
"""

import io
import shutil
import sys
import time
import tomllib
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import atheris
import pyarrow as pa

with atheris.instrument_imports(include=["gpu_inquest"]):
    from gpu_inquest.analyze.inputs import pastes
    from gpu_inquest.analyze.inputs.limits import Limits
    from gpu_inquest.analyze.inputs.streams import Stream
    from gpu_inquest.analyze.inputs.text import Chunk, TextReader
    from gpu_inquest.analyze.load.recognition import matching_parsers
    from gpu_inquest.analyze.parsers import Batch, Parser
    from gpu_inquest.analyze.parsers.document import Document
    from gpu_inquest.analyze.tables.schema import TABLES

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "fixtures" / "samples"
SLOW_S = 2
# The log parser is slow to start and runs no Python on a line, so it gets 1 input in 50.
LOG_EVERY = 50

folder = Path()
reported: set[str] = set()


def read_with(parser: Parser, chunk: Chunk) -> None:
    items: Iterable[Any] = ()
    if parser.read_stream:
        items = parser.read_stream([chunk])
    elif parser.read_document:
        items = parser.read_document(Document(chunk))
    for item in items:
        if not isinstance(item, Batch) and (table := TABLES.get(type(item))):
            for value, column in zip(item, table.columns[table.key_count :], strict=True):
                if value is not None:
                    pa.scalar(value, column.arrow_type)


def report(name: str, message: str, data: bytes) -> None:
    if name not in reported:
        reported.add(name)
        (folder / f"failure-{name}").write_bytes(data)
        print(f"FAILURE {name}: {message[:200]}", flush=True)


def try_input(data: bytes) -> None:
    chunk = next(TextReader("input", Stream(io.BytesIO(data).read), Limits()).chunks(), None)
    if chunk is None:
        return
    chunk = pastes.unwrap(chunk).chunk
    pastes.has_prompts(chunk)
    for parser in matching_parsers(chunk):
        if parser.kind == "kernel_log" and len(data) % LOG_EVERY:
            continue
        start = time.process_time()
        try:
            read_with(parser, chunk)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "parsers" in frame.filename] or frames
            place = f"{parser.kind}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
            # Malformed JSON is meant to end a source in this way.
            if type(error).__name__ != "JSONDecodeError":
                report(place, repr(error), data)
        if time.process_time() - start > SLOW_S:
            report(f"{parser.kind}-slow", f"over {SLOW_S} s for {len(data)} bytes", data)


def rule_case_texts() -> list[str]:
    """Small inputs that reach the corners of each format."""
    texts = set()
    for path in (ROOT / "rules").glob("*/*.toml"):
        for case in tomllib.loads(path.read_text(encoding="utf-8")).values():
            if isinstance(case, dict):
                texts |= {case.get("text", ""), *case.get("files", {}).values()}
    return sorted(texts)


def main() -> None:
    global folder
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    shutil.copytree(SAMPLES, folder / "corpus", dirs_exist_ok=True)
    for number, text in enumerate(rule_case_texts()):
        (folder / "corpus" / f"case-{number}").write_bytes(text.encode())
    options = ["-max_len=8192", "-timeout=60", f"-artifact_prefix={folder}/", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
