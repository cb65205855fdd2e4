"""The rule pack's catalogs, as tables of a case database."""

from ... import rules as pack
from ..store.database import STAMP_MACROS, Database

# A kind of log line may have several wordings. Its first row describes it.
ONE_ROW_FOR_A_KIND = """
DELETE FROM log_pattern WHERE rowid NOT IN (SELECT min(rowid) FROM log_pattern GROUP BY kind)
"""


def load_catalogs(database: Database) -> None:
    for name in pack.catalog_names():
        database.connection.from_arrow(pack.catalog(name)).create(name)
    database.query(ONE_ROW_FOR_A_KIND)
    # Some of the macros read the catalog of months.
    database.run_script(STAMP_MACROS)
