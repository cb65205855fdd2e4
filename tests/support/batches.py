"""Analyse many inputs in one case, since each case costs over a second."""

import io
import zipfile

from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.text.findings_json import findings_document
from tests.support import write_input

# A log with nothing in it, so that an input in which nothing else is read is no error.
QUIET_LOG = b"[    1.000000] simulated: nothing happened\n"


def write_inputs(folder, contents):
    return [[write_input(folder / str(n) / "input", one)] for n, one in enumerate(contents)]


def analyse_each(folder, contents):
    """For each named input, the findings JSON of each of its hosts, with rows of some tables."""
    results = {name: [] for name in contents}
    with open_case(write_inputs(folder, contents.values())) as database:
        for origin in database.query("FROM capture_origin ORDER BY capture_id"):
            document = findings_document(CaseReader(database.connection, origin["capture_id"]))
            for table in ("source", "host_reading", "file_line", "metric_sample"):
                document[table] = database.query(
                    f"FROM {table} WHERE capture_id = {origin['capture_id']} ORDER BY ALL"
                )
            results[list(contents)[origin["input_id"] - 1]].append(document)
    return results


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def cited(document, rule):
    """Where the findings of one rule point."""
    return [
        (place["source"], place["line"])
        for finding in document["findings"]
        if finding["rule"] == rule
        for place in finding["evidence"]
    ]
