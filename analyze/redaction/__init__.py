"""Replace names with stand-ins in a finished case, once, so that every output is covered."""

from collections import Counter
from collections.abc import Iterable

from ..judge.attribution import remake_actions
from ..judge.plan import make_plan
from ..store.all_lines import REDACTED
from ..store.database import Database
from ..tables.redaction import Redaction
from .alarms import WITHHOLD_MUTED_TEMPLATES
from .known_names import learn_known_names
from .redactor import Redactor
from .rewriting import case_texts, rewrite_case

SOURCE_PATHS = "SELECT DISTINCT path FROM source ORDER BY path"
MANY_BURSTS = 5000
# In a flood, most quoted lines only stand beside a burst that no finding cites. No output has them.
DROP_UNCITED_CONTEXT = """
DELETE FROM source_line WHERE rowid IN (
    SELECT quoted.rowid FROM source_line AS quoted
    SEMI JOIN (
        SELECT capture_id, source_id FROM log_burst GROUP BY ALL HAVING count(*) > $many
    ) USING (capture_id, source_id)
    ANTI JOIN (
        SELECT capture_id, source_id, unnest(range(line - 2, line + 3)) AS line
        FROM finding_evidence
        UNION ALL SELECT capture_id, source_id, line FROM log_burst
        UNION ALL SELECT capture_id, source_id, line FROM log_alarm
        UNION ALL SELECT capture_id, source_id, line FROM rank_line
    ) USING (capture_id, source_id, line))
"""


def redact(
    database: Database, other_texts: Iterable[str] = (), other_files: Iterable[str] = ()
) -> Redactor:
    """Rewrite every capture of an open case. A `CaseReader` keeps what it has already read.

    Other texts and file names are searched for names too, and the result can then rewrite them.
    """
    database.withhold_lines(REDACTED)  # Too many to rewrite, and in no form that we know.
    database.query(WITHHOLD_MUTED_TEMPLATES)
    redactor = Redactor()
    learn_known_names(database, redactor)
    for text in case_texts(database):
        redactor.learn(text)
    for row in database.query(SOURCE_PATHS):
        redactor.learn_file_name(row["path"])
    for text in other_texts:
        redactor.learn(text)
    for name in other_files:
        redactor.learn_file_name(name)
    database.query(DROP_UNCITED_CONTEXT, {"many": MANY_BURSTS})
    rewrite_case(database, redactor)
    make_plan(database)  # From the stand-ins: a quoted name would be missed in a command.
    remake_actions(database)
    counts = Counter(stand_in.partition("-")[0] for stand_in in redactor.stand_ins.originals)
    database.add((), [Redaction(dict(sorted(counts.items())))])
    database.flush()
    return redactor
