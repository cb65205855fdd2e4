"""Samples that were cut, shuffled or corrupted, and lines that are built to be slow."""

import contextlib
import json
import random
import re
import time
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.inputs import pastes
from gpu_inquest.analyze.inputs.text import Chunk
from gpu_inquest.analyze.load.recognition import matching_parsers
from gpu_inquest.analyze.parsers import PARSERS, Parser
from gpu_inquest.analyze.parsers.document import LONGEST_LINE, Document
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.text.findings_json import render_json
from tests.support import SAMPLES
from tests.support.batches import QUIET_LOG, write_inputs

pytestmark = pytest.mark.slow

SAMPLE_BYTES = {path.name: path.read_bytes() for path in sorted(SAMPLES.iterdir())}
# No letters or digits: a corruption that spells another valid reading cannot be noticed.
JUNK = b"\0\xff\xc3\x1b\t\n\r \"'<>{}[]|:;,%\\"


def cut(data, chance):
    return data[: chance.randrange(len(data))]


def cut_start(data, chance):
    return data[chance.randrange(len(data)) :]


def shuffle(data, chance):
    lines = data.splitlines(keepends=True)
    chance.shuffle(lines)
    return b"".join(lines)


def drop_lines(data, chance):
    return b"".join(line for line in data.splitlines(keepends=True) if chance.random() < 0.7)


def corrupt(data, chance):
    spoiled = bytearray(data)
    for _ in range(1 + len(data) // 300):
        spoiled[chance.randrange(len(data))] = chance.choice(JUNK)
    return bytes(spoiled)


SPOILERS = (cut, cut_start, shuffle, drop_lines, corrupt)
REPLACED = """
SELECT input_id, rule FROM finding JOIN capture_origin USING (capture_id) WHERE verdict = 'replace'
"""


def condemning_rules(folder, contents):
    """For each content, the rules that say `replace`."""
    inputs = write_inputs(folder, ({"sample": one, "log": QUIET_LOG} for one in contents))
    rules = defaultdict(set)
    with open_case(inputs) as database:
        for row in database.query(REPLACED):
            rules[row["input_id"] - 1].add(row["rule"])
        for capture_id in range(1, len(inputs), 40):
            assert json.loads("".join(render_json(CaseReader(database.connection, capture_id))))
    return [rules[index] for index in range(len(inputs))]


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    rules = condemning_rules(tmp_path_factory.mktemp("intact"), SAMPLE_BYTES.values())
    assert any(rules)
    return dict(zip(SAMPLE_BYTES, rules, strict=True))


# One example spoils every sample in every way, so that one case serves them all.
@seed(4)
@settings(
    max_examples=2,
    deadline=120_000,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(start=st.integers(0, 2**32))
def test_spoiling_a_sample_condemns_nothing_new(start, intact, tmp_path_factory):
    spoiled = {
        (name, spoil.__name__): spoil(data, random.Random(f"{start} {name}"))
        for name, data in SAMPLE_BYTES.items()
        for spoil in SPOILERS
    }
    found = condemning_rules(tmp_path_factory.mktemp("spoiled"), spoiled.values())
    new = {
        (name, how): rules
        for (name, how), rules in zip(spoiled, found, strict=True)
        if rules and not intact[name]
    }
    assert new == {}


FILLERS = (" ", "1", "a", "a ", "1 ", "a:", "a=", "| ", ", ", "1.", "-", '"', "(", "[", "\t", "/a")
SLOWEST_S = 1.0


def long_lines(filler):
    run = filler * (LONGEST_LINE // len(filler) - 50)
    return [run + "!", f"a{run}!", f"    a : {run}!"]


def stretched(data, filler):
    """The sample with a long run in a few of its lines, so that it reaches the inner patterns."""
    chance = random.Random(filler)
    lines = data.decode().splitlines()
    for index in chance.sample(range(len(lines)), min(len(lines), 4)):
        places = [edge.start() for edge in re.finditer(r"\b|$", lines[index])]
        at = chance.choice(places)
        lines[index] = lines[index][:at] + long_lines(filler)[0] + lines[index][at:]
    return lines


def seconds_to_read(parser, lines):
    chunk = Chunk(1, "\n".join([*lines, ""]).encode())
    start = time.process_time()
    read = parser.read_stream or parser.read_document
    # This is how parsers reject malformed JSON. Any other exception is a crash.
    with contextlib.suppress(json.JSONDecodeError):
        list(read([chunk] if parser.read_stream else Document(chunk)))
    return time.process_time() - start


def name_of(parser):
    read = parser.read_stream or parser.read_document
    return f"{read.__module__.rpartition('.')[2]}.{read.__name__}"


@pytest.mark.parametrize("parser", PARSERS, ids=name_of)
def test_no_parser_is_slow_on_long_lines(parser):
    own = [data for data in SAMPLE_BYTES.values() if parser in matching_parsers(Chunk(1, data))][:2]
    for filler in FILLERS:
        start = own[0].decode().splitlines() if own else []
        trials = [[*start, *long_lines(filler)], *(stretched(data, filler) for data in own)]
        for lines in trials:
            assert seconds_to_read(parser, lines) < SLOWEST_S, f"filled with {filler!r}"


def test_timing_a_parser_does_not_hide_its_crash():
    with pytest.raises(IndexError):
        seconds_to_read(Parser("broken", "", None, lambda document: document.text[99]), ["a"])


@pytest.mark.parametrize("name", SAMPLE_BYTES)
def test_no_parser_crashes_on_a_spoiled_sample(name):
    """The loader turns a crash into a damaged source, so tests through it cannot see one."""
    data, chance = SAMPLE_BYTES[name], random.Random(name)
    parsers = matching_parsers(Chunk(1, data))
    assert parsers
    for spoil in SPOILERS * 3:
        spoiled = spoil(data, chance).translate(None, b"\r\0")  # As the text reader does.
        for parser in parsers:
            seconds_to_read(parser, spoiled.decode(errors="replace").split("\n"))


@pytest.mark.parametrize("filler", [*FILLERS, "> ", "`", "&lt;", "#012", "$ ", "a@", "\n", "{"])
def test_pastes_are_unwrapped_in_linear_time(filler):
    chunk = Chunk(1, ("$ sudo " + filler * 50_000 + "!\n" + filler * 50_000 + "\n").encode())
    start = time.process_time()
    pastes.has_prompts(pastes.unwrap(chunk).chunk)
    assert time.process_time() - start < SLOWEST_S
