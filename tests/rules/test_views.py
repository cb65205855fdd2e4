"""Every column of every view is described, in its header or by a table that the header names."""

import re

import pytest

from gpu_inquest import rules
from gpu_inquest.analyze.fleet.database import open_fleet
from gpu_inquest.analyze.judge.skipping import outline
from gpu_inquest.analyze.site.policy import Policy
from gpu_inquest.analyze.tables.schema import TABLES

VIEWS = {view.id: view for view in (*rules.queries("views"), *rules.queries("fleet/views"))}
SAME_EVERYWHERE = {"capture_id", "source_id", "line", "event_id", "component"}


@pytest.fixture(scope="module")
def columns():
    found = {table.name: {column.name for column in table.columns} for table in TABLES.values()}
    found |= {name: set(rules.catalog(name).column_names) for name in rules.catalog_names()}
    for view in rules.queries("views"):
        assert view.key in outline(), "run .venv/bin/python scripts/generate_docs.py"
        declared = re.sub(r"STRUCT\(.*?\)", "", outline()[view.key]["columns"])
        found[view.id] = set(re.findall(r'"(\w+)"', declared))
    with open_fleet([], {}, Policy()) as connection:
        for view in rules.queries("fleet/views"):
            found[view.id] = set(connection.table(view.id).columns)
    return found


def upstream(name):
    reads = VIEWS[name].reads if name in VIEWS else set()
    return reads.union(*map(upstream, reads))


@pytest.mark.parametrize("name", VIEWS)
def test_every_column_is_described(name, columns):
    view = VIEWS[name]
    assert view.columns.keys() <= columns[name], "described, but not returned"
    assert all(view.columns.values())
    assert VIEWS.keys() & view.columns_of <= upstream(name), "in columns_of, but not read"
    left = columns[name] - view.columns.keys() - SAME_EVERYWHERE
    for table in view.columns_of:
        assert left & columns[table], f"{table} describes no further column"
        left -= columns[table]
    assert left == set(), "not described"
