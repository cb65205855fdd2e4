"""Read the cited files from the inputs again. Nothing is written under a stored name."""

import bisect
import contextlib
import io
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...bundle.scrub.secrets.values import REMOVED
from ..base.errors import InquestError
from ..inputs.containers import Damage, Digest, Member, Unread, Walker
from ..inputs.limits import Budget, Limits
from ..inputs.streams import Stream
from ..inputs.text import TextReader
from .opaque import PICKLE, why_not_text
from .parts import WantedFile

WHOLE_FILE_BYTES = 16 << 20
WHOLE_BUG_REPORT_BYTES = 128 << 20
EXCERPT_CONTEXT_LINES = 200
COMPRESSED = re.compile(r"\.(gz|xz|bz2|zst)$")


@dataclass
class Attachment:
    wanted: WantedFile
    content: bytes
    text: str | None  # The decoded content, line for line; None if it is not text.
    why_not_text: str | None = None
    is_whole: bool = True
    notes: list[str] = field(default_factory=list)
    envelope: str = ""  # The senders and recipients of the mails that were opened on the way to it.
    is_enclosed: bool = True
    # What redaction could not reach, if that is missing from the packet, or if it was kept.
    left_out: str | None = None
    unredacted: str | None = None
    holds_secrets: bool = False


@contextlib.contextmanager
def rereadable(inputs: Sequence[Path], limits: Limits) -> Iterator[list[Path]]:
    """Standard input and pipes can be read only once, so they are copied to a private folder."""
    with tempfile.TemporaryDirectory(prefix="gpu-inquest-") as folder:
        paths = list(inputs)
        for position, path in enumerate(inputs):
            is_stdin = str(path) == "-"
            if is_stdin or path.is_fifo():
                paths[position] = Path(folder, str(position), "stdin" if is_stdin else path.name)
                paths[position].parent.mkdir()
                with (
                    contextlib.nullcontext(sys.stdin.buffer)
                    if is_stdin
                    else path.open("rb") as pipe,
                    paths[position].open("wb") as copy,
                ):
                    while block := pipe.read(1 << 20):
                        copy.write(block)
                        limits.check("unpacked", copy.tell(), paths[position].name)
        yield paths


def read_attachments(
    inputs: Sequence[Path], wanted: Sequence[WantedFile], limits: Limits
) -> list[Attachment]:
    paths = {file.path for file in wanted}
    archives = {path[: end.start()] for path in paths for end in re.finditer("!/", path)}
    read: dict[int, Attachment] = {}
    pending: Attachment | None = None
    known = paths | archives
    # The case has no secret in a path either.
    blanked = {
        path: re.compile(".+".join(map(re.escape, path.split(REMOVED))))
        for path in sorted(known)
        if REMOVED in path
    }

    def stored(path: str) -> str:
        fitting = (own for own, pattern in blanked.items() if pattern.fullmatch(path))
        return path if path in known else max(fitting, key=len, default=path)

    walker = Walker(Budget(limits), (), lambda path: stored(path) in known)
    for found in walker.walk(inputs):
        match found:
            case Member(path, stream) if stored(path) in paths:
                pending = _read(stream, [f for f in wanted if f.path == stored(path)], limits)
                pending.envelope = walker.envelopes
                if pending.wanted.sha256 is None:
                    read.setdefault(pending.wanted.source_id, pending)
            # An archive may hold two files of one name, and a live log may have grown.
            case Digest(path, sha256, True) if pending and stored(path) == pending.wanted.path:
                for file in wanted:
                    if file.path == stored(path) and file.sha256 == sha256:
                        pending.wanted = file
                        read[file.source_id] = pending
            case Damage(path, reason) if pending and stored(path) == pending.wanted.path:
                pending.notes += [] if reason in pending.notes else [reason]
    for file in wanted:
        if file.source_id not in read and file.sha256:
            raise InquestError(f"{file.path} changed while it was read; make a copy and use that")
    return [read[file.source_id] for file in wanted if file.source_id in read]


def read_extra(path: Path, limits: Limits) -> Attachment:
    """A file given with --attach, which is enclosed and not analysed."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InquestError(f"--attach: cannot read {path}: {error.strerror}") from error
    return _whole(WantedFile(path.name, None, -1), content, limits)


def unpacked(extra: Attachment, limits: Limits) -> Iterator[Attachment]:
    """The files in an attached archive, compressed file or mail: only they can be redacted."""
    walker = Walker(budget := Budget(limits), (), lambda _: True)
    budget.add_packed(len(extra.content))
    found_any = False
    for found in walker.walk_stream(extra.wanted.path, _stream(extra.content)):
        if not isinstance(found, Member | Unread | Damage):
            continue
        found_any, file = True, WantedFile(COMPRESSED.sub("", found.path), None, -1)
        if not isinstance(found, Member):
            # Only a lone file that cannot be opened, such as an office document, can be kept.
            is_lone = isinstance(found, Unread) and found.path == extra.wanted.path
            yield Attachment(file, extra.content if is_lone else b"", None, found.reason)
        elif len(content := found.stream.peek(WHOLE_BUG_REPORT_BYTES + 1)) > WHOLE_BUG_REPORT_BYTES:
            yield Attachment(file, b"", None, f"it is over {WHOLE_BUG_REPORT_BYTES >> 20} MiB")
        else:
            yield replace(_whole(file, content, limits), envelope=walker.envelopes)
    if not found_any:
        yield Attachment(extra.wanted, b"", None, "it holds no file")


def _whole(file: WantedFile, content: bytes, limits: Limits) -> Attachment:
    reason = why_not_text(content)
    return Attachment(file, content, None if reason else _text(file.path, content, limits), reason)


def _read(stream: Stream, files: Sequence[WantedFile], limits: Limits) -> Attachment:
    file = files[0]
    most = WHOLE_BUG_REPORT_BYTES if file.is_bug_report else WHOLE_FILE_BYTES
    if len(content := stream.peek(most + 1)) <= most:
        if file.lines and not content.startswith(PICKLE):  # A crash may leave binary data in a log.
            return Attachment(file, content, _text(file.path, content, limits))
        return _whole(file, content, limits)
    cited = sorted({1}.union(*(file.lines for file in files)))
    excerpt = "".join(_excerpt(TextReader(file.path, stream, limits), cited))
    note = f"over {most >> 20} MiB, so only the lines near those cited, each with its number"
    return Attachment(file, excerpt.encode(), excerpt, is_whole=False, notes=[note])


def _excerpt(reader: TextReader, cited: Sequence[int]) -> Iterator[str]:
    def is_near(first: int, last: int) -> bool:
        following = bisect.bisect_left(cited, first - EXCERPT_CONTEXT_LINES)
        return following < len(cited) and cited[following] <= last + EXCERPT_CONTEXT_LINES

    for chunk in reader.chunks():
        if is_near(chunk.first_line, chunk.first_line + chunk.newlines):
            for number, line in enumerate(chunk.data.split(b"\n")[:-1], chunk.first_line):
                if is_near(number, number):
                    yield f"{number}: {line.decode()}\n"


def _text(path: str, content: bytes, limits: Limits) -> str:
    chunks = TextReader(path, _stream(content), limits).chunks()
    return b"".join(chunk.data for chunk in chunks).decode()


def _stream(content: bytes) -> Stream:
    return Stream(io.BytesIO(content).read)
