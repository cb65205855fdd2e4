"""Run `rules/plan/`, which decides each host's plan and whether it can take work."""

from ... import rules as pack
from ..store.database import Database
from ..tables.findings import Fitness, PlanStep
from ..tables.schema import TABLES


def make_plan(database: Database) -> None:
    """Replace any earlier plan. Redaction runs this too, so its queries take no thresholds."""
    stored = {TABLES[PlanStep].name, TABLES[Fitness].name}
    for query in pack.queries("plan"):
        if query.id in stored:
            database.query(f"DELETE FROM {query.id}; INSERT INTO {query.id} BY NAME {query.sql}")
        else:
            database.query(f"CREATE OR REPLACE TABLE scratch.{query.id} AS {query.sql}")
