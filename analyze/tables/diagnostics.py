"""What DCGM's diagnostic and health watches say, from tables, JSON and quoting logs alike."""

from typing import Annotated, NamedTuple

from .schema import IDENTIFYING, table
from .sources import Line


@table("dcgm_result")
class DcgmResult(NamedTuple):
    """One test's result for one GPU; a result with several messages has a row for each."""

    line: Line
    gpu: Annotated[str | None, "The GPU, as in `alias`; NULL if the result names none"]
    test: Annotated[str | None, "Test or health watch as printed; NULL if it is not named"]
    status: Annotated[str, "pass, fail, warn, skip or not run; JSON writes warn as fail"]
    error_id: Annotated[int | None, "DCGM's error code, which only JSON from 3.2 on has"] = None
    message: Annotated[str | None, "The warning, with wrapped words rejoined", IDENTIFYING] = None
    origin: Annotated[str, "diag, health, or log for a line that quotes DCGM"] = "diag"


@table("dcgm_run_error")
class DcgmRunError(NamedTuple):
    """An error that dcgmi printed in place of its answer."""

    line: Line
    message: Annotated[str, "The error as printed", IDENTIFYING]
