import pytest

from fixtures.simulator.host import load_host
from fixtures.simulator.stage import collect_from
from tests.support.collector import Stage


@pytest.fixture(scope="session")
def demo_bundle(tmp_path_factory):
    bundle = tmp_path_factory.mktemp("demo") / "bundle.tgz"
    collect_from(load_host("demo"), bundle)
    return bundle


@pytest.fixture
def host(tmp_path):
    return Stage(tmp_path)
