"""Read the receipts that judged inputs leave in the output folder."""

from collections.abc import Iterator, Sequence

from ..base.errors import InquestError
from .database import Extract
from .discovery import Input
from .folder import FleetFolder
from .job import Job


def up_to_date(inputs: Sequence[Input], job: Job) -> set[str]:
    """The ids of inputs whose files are all there, and came from these bytes, rules and options."""
    present = job.folder.files()
    good = {
        one.id
        for one in inputs
        if (receipt := job.folder.receipt(one.id))
        and receipt.get("stamp") == job.stamp(one)
        and present.issuperset(receipt["files"])
    }
    job.folder.keep_receipts(good)
    return good


def extracts(inputs: Sequence[Input], folder: FleetFolder, files: set[str]) -> Iterator[Extract]:
    """Each input's rows, one input at a time. Its files are added to `files`."""
    for one in inputs:
        receipt = folder.receipt(one.id)
        if receipt is None:
            raise InquestError(f"the results of {one.name} are gone; is another run writing here?")
        files.update(receipt["files"])
        yield receipt["rows"]
