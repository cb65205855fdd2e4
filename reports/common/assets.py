"""The parts of the page that are the same for every case."""

import base64
import hashlib
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import jinja2

REPORTS = Path(__file__).parents[1]
TEMPLATES = [REPORTS / name / "templates" for name in ("common", "host", "comparison", "fleet")]
LONGEST_TEXT = 2000
# Control characters, and those that reverse the order in which text is drawn.
UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# Compiled templates, and the packed Plotly. Another process may fill it.
PREPARED: dict[str, Any] = {}


class Script(NamedTuple):
    text: str
    digest: str  # Digests let the page run our two scripts and no other.


def template(name: str) -> "jinja2.Template":
    return _environment().get_template(name)


def plotly_script() -> str:
    """What the file that `render_html` is given as `shared_script` must hold."""
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


def packed_plotly() -> Script:
    """Under half its plain size. The loader unpacks it."""
    if "plotly" not in PREPARED:
        from isal import igzip

        plain = plotly_script().encode()
        packed = base64.b64encode(igzip.compress(plain, compresslevel=2, mtime=0))
        PREPARED["plotly"] = packed.decode(), _digest(plain)
    return Script(*PREPARED["plotly"])


def loader_script() -> Script:
    text = (REPORTS / "host/templates/timeline.js").read_text(encoding="utf-8")
    return Script(text, _digest(text.encode()))


def prepare() -> None:
    """Fill PREPARED with what a host's report needs."""
    packed_plotly()
    for name in _environment().list_templates(["html", "css"]):
        if not name.startswith("comparison"):
            template(name)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    class Compiled(jinja2.BytecodeCache):
        def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
            bucket.bytecode_from_string(PREPARED.get(bucket.key, b""))

        def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
            PREPARED[bucket.key] = bucket.bytecode_to_string()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=Compiled(),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
        optimized=False,  # Each template is rendered about once, so compiling is what costs.
    )
    environment.filters |= {"utc": _utc, "duration": _duration, "some": _some}
    return environment


def _digest(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"


def _shown(value: object) -> object:
    if type(value) is not str:  # Markup is our own.
        return value
    text = value if len(value) <= LONGEST_TEXT else value[:LONGEST_TEXT] + " [cut]"
    return UNSEEN.sub("\ufffd", text)


def _some(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _utc(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}"


def _duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} s"
