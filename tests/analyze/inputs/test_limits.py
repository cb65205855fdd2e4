import gzip
import tarfile

import pytest

from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.inputs.limits import Budget, Limits
from tests.support import tarball, write_input
from tests.support.batches import QUIET_LOG, zipped

pytestmark = pytest.mark.slow

THREE_FILES = dict.fromkeys("abc", QUIET_LOG)
SERIES = "".join(f'simulated_total{{id="{n}"}} 1\n' for n in range(5))


def nested(layers):
    packed = QUIET_LOG
    for _ in range(layers):
        packed = gzip.compress(packed)
    return packed


def announcing(size):
    member = tarfile.TarInfo("log")
    member.size = size
    return member.tobuf()


def sources_of(content, folder, *limits):
    with open_case([[write_input(folder / "input", content)]], Settings(limits=limits)) as case:
        return case.query("FROM source")


@pytest.mark.parametrize(
    ("content", "option"),
    [
        pytest.param(gzip.compress(QUIET_LOG * 100), "unpacked=1K", id="unpacked"),
        pytest.param(zipped({"log": QUIET_LOG * 100}), "unpacked=1K", id="unpacked-zip"),
        pytest.param(tarball(THREE_FILES), "members=2", id="members"),
        pytest.param(zipped(THREE_FILES), "members=2", id="members-zip"),
        pytest.param(THREE_FILES, "members=2", id="members-folder"),
        pytest.param(QUIET_LOG + b"x" * 2000, "line=1k", id="line"),
        pytest.param(SERIES, "series=4", id="series"),
    ],
)
def test_a_refusal_names_the_option(content, option, tmp_path):
    with pytest.raises(InquestError, match=f"--limit {option.split('=')[0]}="):
        sources_of(content, tmp_path, option)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: gzip.compress(bytes(16 << 20)) * 4000, "ratio"),
        (lambda: announcing(200 << 30), "unpacked"),
        (lambda: nested(12), "nesting"),
    ],
)
def test_the_defaults_stop_a_bomb(make, name, tmp_path):
    with pytest.raises(InquestError, match=f"--limit {name}="):
        sources_of(make(), tmp_path)


def test_an_input_at_its_limits_is_read(tmp_path):
    files = {"deep": nested(12), "series": SERIES}
    sources = sources_of(files, tmp_path, "nesting=none", "members=2", "series=5")
    assert [source["status"] for source in sources] == ["read", "read"]


def test_a_storm_of_many_gigabytes_is_within_the_defaults():
    budget = Budget(Limits())
    budget.add_packed((30 << 30) // 300)
    budget.add_unpacked(30 << 30)
    with pytest.raises(InquestError, match="expands more than"):
        budget.add_unpacked(60 << 30)


def test_an_oversized_document_costs_only_itself(tmp_path):
    files = {"log": QUIET_LOG * 100, "smi": "Remapped Rows\n    Pending : No\n" * 100}
    log, smi = sources_of(files, tmp_path, "document=1K")
    assert (log["records"], "--limit document=" in smi["detail"]) == (100, True)


def test_values_take_units():
    limits = Limits.parse(["unpacked=1.5TiB", "Line = 2m", "ratio=none"])
    assert (limits.unpacked, limits.line, limits.ratio) == (3 << 39, 2 << 20, float("inf"))


@pytest.mark.parametrize(
    ("option", "message"), [("size=1", "not one of unpacked"), ("ratio=-1", "give a number")]
)
def test_a_wrong_option_is_explained(option, message):
    with pytest.raises(InquestError, match=message):
        Limits.parse([option])
