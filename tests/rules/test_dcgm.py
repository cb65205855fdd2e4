"""DCGM's word replaces a GPU only where it is first-hand and not contradicted."""

import json

from gpu_inquest.analyze.case.stages import open_case
from tests.support.batches import write_inputs

REMAP = "GPU 0 had uncorrectable memory errors and row remapping failed."


def failure(error_id, warning):
    result = {"entity_id": 0, "status": "Fail"}
    result["warnings"] = [{"error_id": error_id, "warning": warning}]
    tests = [{"name": "software", "results": [result]}]
    return json.dumps({"DCGM Diagnostic": {"test_categories": [{"tests": tests}]}}, indent=1)


def test_which_reports_of_a_flag_replace_the_gpu(tmp_path):
    texts = [
        failure(80, REMAP),
        failure(118, "SRAM threshold count exceeded on GPU 0: 1"),
        failure(118, "SRAM threshold count exceeded on GPU 0: 9223372036854775794"),
        f"checker: {REMAP}\n",
    ]
    with open_case(write_inputs(tmp_path, texts)) as database:
        found = database.query("SELECT verdict FROM finding WHERE rank = 1 ORDER BY capture_id")
    assert [row["verdict"] for row in found] == ["replace", "replace", "benign", "repair"]
