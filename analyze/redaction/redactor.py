"""Replace the names and addresses in any text, the same way each time."""

import itertools
import re
from collections.abc import Iterable, Iterator

from . import places
from .addresses import address_spans, host_stand_in, is_private_path, path_spans
from .stand_ins import Span, StandIns
from .vocabulary import WORD, is_ordinary, is_plain_file_name

# UUIDs, PCI addresses and the like stay whole, even if part of one equals a name.
UNTOUCHABLE = re.compile(
    r"\b(?:(?:GPU-|MIG-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]|[0-9a-f]{2}(?:-[0-9a-f]{2}){7}"
    r"|i-[0-9a-f]{17}|gpu-inquest)\b",
    re.IGNORECASE,
)
EXTENSION = re.compile(r"(?:\.(?:\d+|log|txt|json|xml|csv|out|err|tar|tgz|gz|xz|zip|zst|toml))*!?$")
PADDING = re.compile(r" {2,}(?=\S)")
COMM_LENGTH = 15  # The kernel cuts a process's name here.


class Redactor:
    """Call `learn` on all text first: a name that one line reveals may be bare in another."""

    def __init__(self) -> None:
        self.stand_ins = StandIns()

    def name(self, kind: str, name: str) -> str:
        """Learn a name, and return its stand-in."""
        if kind == "host":
            host, rest = re.split(r"(?=[^\w.-])|$", name, maxsplit=1)
            return host_stand_in(host, self.stand_ins) + self.text(rest) if rest != name else name
        if self.stand_ins.is_exempt(name):
            return name
        if kind == "pod" and name.count("/") == 1:
            namespace, pod = name.split("/")
            pair = f"{self.name('namespace', namespace)}/{self.name('pod', pod)}"
            self.stand_ins.add_phrase(name, pair)
            self.stand_ins.add_phrase(name.replace("/", "_"), pair.replace("/", "_"))
            return pair
        if kind == "path":
            if is_private_path(name):
                self.stand_ins.add_phrase(name.lstrip("/"), self.stand_ins.number("path", name))
            return self.text(name)
        if kind == "process":
            return self._process(name)
        if kind in ("image", "model"):
            for part in re.split(r"[:@]", name.rpartition("/")[2])[:1]:
                if not is_ordinary(part):
                    self.stand_ins.add(kind, part)
        return self.stand_ins.add(kind, name)

    def learn_file_name(self, path: str) -> None:
        """Whoever named a file or folder may have put anything in the name."""
        segments = path.split("/")
        for position, segment in enumerate(segments, 1):
            stem = segment[: len(segment) - len(EXTENSION.findall(segment[-40:])[0])]
            hidden = [span._replace(text="") for span in self._spans(stem)]
            if not is_plain_file_name(_apply(stem, hidden)):
                self.stand_ins.add("file" if position == len(segments) else "folder", stem)

    def learn(self, text: str) -> None:
        for line in text.split("\n"):
            list(self._definite_spans(line, paths=False))

    def text(self, text: str, *, paths: bool = True) -> str:
        return "\n".join(_apply(line, self._spans(line, paths)) for line in text.split("\n"))

    def prose(self, text: str) -> str:
        """In a person's own words, a host or a user may be named anywhere."""
        spans = self._spans(text)
        for word in WORD.finditer(text):
            if word[0] != "GPU" and (stand_in := self.stand_ins.get(word[0], ("host", "user"))):
                spans.append(Span(*word.span(), stand_in))
        return _apply(text, spans)

    def _process(self, command: str) -> str:
        program = command.split()[0]
        if program.startswith(("/", ".")):
            program = program.rpartition("/")[2]
        if self.stand_ins.is_exempt(program) and " " not in command:
            return self.text(command) if "/" in command else command
        stand_in = self.stand_ins.add("process", program)
        if len(program) > COMM_LENGTH and stand_in != program:
            self.stand_ins.add_phrase(program[:COMM_LENGTH], stand_in)
        return stand_in if command == program else self.stand_ins.add("process", command)

    def _definite_spans(self, line: str, paths: bool) -> Iterator[Span]:
        for start, end, (kind,) in places.definite_places(line):
            name = line[start:end].rstrip(". ")
            is_placeholder = name.isupper() and name.isalpha() and is_ordinary(name)
            if name.strip() and not is_placeholder and (new := self.name(kind, name)) != name:
                yield Span(start, start + len(name), new)
        yield from address_spans(line, self.stand_ins)
        if paths:
            yield from path_spans(line, self.stand_ins)

    def _spans(self, line: str, paths: bool = True) -> list[Span]:
        definite = list(self._definite_spans(line, paths))
        spans = [*self.stand_ins.find(line), *definite, *self.stand_ins.find_cut(line)]
        if self.stand_ins.has_ordinary_name(line):
            for start, end, kinds in places.likely_places(line):
                if stand_in := self.stand_ins.get(line[start:end], kinds):
                    spans.append(Span(start, end, stand_in))
        if spans:
            spans += (Span(*match.span(), match[0]) for match in UNTOUCHABLE.finditer(line))
        return spans


def _apply(line: str, spans: Iterable[Span]) -> str:
    """The earliest span wins, then the longest. The columns of a table stay where they were."""
    pieces, done = [], 0
    for start, end, text in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start < done:
            if end > done and text != line[start:end]:
                pieces.append(text)  # Replace both of two names that overlap.
                done = end
            continue
        if padding := PADDING.match(line, end):
            end = padding.end()
            text = f"{text}  ".ljust(end - start)
        pieces += line[done:start], text
        done = end
    return "".join(itertools.chain(pieces, [line[done:]]))
