"""Run the pack's queries in order, except those that can find nothing."""

from ... import rules as pack
from ..site.policy import Policy
from ..store.database import Database, Record
from .skipping import Skipper, outline


class PackRunner:
    def __init__(self, database: Database, policy: Policy, *, may_skip: bool) -> None:
        self._database = database
        self._policy = policy
        self._may_skip = may_skip
        self._skipper = Skipper(database)

    def make_views(self) -> None:
        """Each view becomes a table. One that is skipped gets its columns from the outline."""
        for view in pack.queries("views"):
            made = self._run(view, f"CREATE TABLE {view.id} AS")
            if not made:
                self._database.query(f"CREATE TABLE {view.id} ({outline()[view.key]['columns']})")
            self._skipper.set_size(view.id, made[0]["Count"] if made else 0)

    def find_hits(self) -> None:
        for rule in pack.rules():
            self._run(rule, f"INSERT INTO hit BY NAME SELECT '{rule.id}' AS rule, *")

    def fill(self, folder: str, table: str) -> None:
        """Add the rows of the folder's queries to the table."""
        self._skipper.refresh()
        for query in pack.queries(folder):
            self._run(query, f"INSERT INTO {table} BY NAME")

    def _run(self, query: pack.Query, lead: str) -> list[Record]:
        """One row with the count of rows written, or none if the query was skipped."""
        # If a site's threshold breaks a view, that must show before a sick host needs the view.
        is_tuned = query.is_view and query.key in self._policy.site.thresholds
        if self._may_skip and not is_tuned and self._skipper.is_empty(query):
            return []
        return self._policy.run(self._database.query, lead, query)
