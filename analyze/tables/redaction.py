"""Whether the names in a case are stand-ins."""

from typing import Annotated, NamedTuple

from .schema import table


@table("redaction", ())
class Redaction(NamedTuple):
    """One row if this database was redacted, and none if it was not."""

    stand_ins: Annotated[dict[str, int], "How many stand-ins there are of each kind"]
