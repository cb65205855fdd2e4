"""The names that programs and site files rely on. Run at a release, it adds the new ones."""

import inspect
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gpu_inquest import rules
from gpu_inquest.analyze import api
from gpu_inquest.analyze.cli.commands import SUBCOMMANDS
from gpu_inquest.analyze.site.site_file import profiles
from gpu_inquest.analyze.tables.schema import TABLES

RELEASED = Path(__file__).parent.parent / "fixtures" / "released"
NAMES = RELEASED / "names.txt"
BUNDLE, SITE = RELEASED / "format-1/bundle.tgz", RELEASED / "format-1/site.toml"

Name = tuple[str, str]  # What has it, such as `table gpu_reading`, and the name itself.


def released_names() -> set[Name]:
    lines = (line.partition(": ") for line in NAMES.read_text(encoding="utf-8").splitlines())
    return {(owner, name) for owner, _, names in lines for name in names.split("; ")}


def current_names() -> set[Name]:
    return {*_options(), *_declared(), *_json_keys()}


def _run(program: str, *arguments: str | Path, cwd: str | None = None) -> str:
    command = [Path(sys.executable).with_name(program), *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{program} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def _options() -> Iterator[Name]:
    for command in ("collect", "analyze", *(f"analyze {name}" for name in SUBCOMMANDS)):
        usage = _run(*command.split(), "--help")
        for spellings in re.findall(r"^  (-\S.*?)(?:  |$)", usage, re.MULTILINE):
            for option in re.findall(r"(?<!\S)--?[a-z][a-z-]*", spellings):
                yield f"command {command}", option


def _declared() -> Iterator[Name]:
    for name in inspect.signature(api.findings).parameters:
        yield "function findings", name
    for name in profiles():
        yield "profiles", name
    for rule in (*rules.rules(), *rules.fleet_rules()):
        yield f"rules {rule.topic}", rule.id.partition("/")[2]
    for query in rules.all_queries():
        for name in query.thresholds:
            yield f"thresholds {query.key}", name
    for table in TABLES.values():
        if not table.temporary:
            for column in table.columns:
                yield f"table {table.name}", f"{column.name} {column.sql_type}"


def _json_keys() -> Iterator[Name]:
    """The JSON keys that the first released bundle gives rise to."""
    paste = RELEASED.parent / "samples/nvidia-smi-table.txt"
    commands: dict[str, list[str | Path]] = {
        "findings": [BUNDLE, "--site", SITE],
        "comparison": ["compare", BUNDLE, paste, "--keep-order"],
        "fleet": ["fleet", BUNDLE],
    }
    with tempfile.TemporaryDirectory() as folder:
        for document, command in commands.items():
            printed = _run("analyze", *command, "--json", "-", cwd=folder)
            yield from _keys(f"json {document}", json.loads(printed))


def _keys(owner: str, value: object) -> Iterator[Name]:
    if isinstance(value, list):
        for item in value:
            yield from _keys(owner, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield owner, key
            yield from _keys(f"{owner}.{key}", item)


def main() -> None:
    grouped = defaultdict(list)
    for owner, name in sorted(released_names() | current_names()):
        grouped[owner].append(name)
    lines = (f"{owner}: {'; '.join(names)}\n" for owner, names in grouped.items())
    NAMES.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
