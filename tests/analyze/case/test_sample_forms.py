"""Every sample gives the same findings in each form that it may arrive in."""

import re
from collections import defaultdict

import pytest

from gpu_inquest.analyze.case.stages import open_case
from tests.support import SAMPLES
from tests.support.batches import write_inputs

PATHS = sorted(SAMPLES.iterdir())


def each_line(text, form):
    return "".join(form.format(line) + "\n" for line in text.splitlines())


FORMS = {
    "clean": lambda text: text,
    "crlf-bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "nul-ansi": lambda text: each_line(text, "\0\0\x1b[1;32m{}\x1b[0m\x1b[K"),
    "prompt": lambda text: f"me@sim:~$ ./show-evidence\n{text.rstrip()}\nme@sim:~$ \n",
    "trailing-spaces": lambda text: each_line(text, "{}  "),
    "markdown": lambda text: each_line(f"```text\n{text.rstrip()}\n```", "> {}"),
    "pdsh": lambda text: each_line(text, "sim7: {}"),
}
# These hold several commands or are files of a tool's own, which no parallel shell prints.
NOT_FROM_PDSH = re.compile(r"(?m)^(\$ |Start of NVIDIA|\S+@\S+[$#] )")
READING = """
SELECT capture_id, concat_ws(' ', rule, verdict, summary) AS said FROM finding
UNION ALL SELECT capture_id, concat_ws(' ', kind, code, component, lines) FROM event
UNION ALL SELECT capture_id, concat_ws(' ', rule, status) FROM coverage WHERE status = 'clear'
"""


@pytest.fixture(scope="module")
def readings(tmp_path_factory):
    forms = {
        (path, name): form(text)
        for path in PATHS
        for text in [path.read_text(encoding="utf-8")]
        for name, form in FORMS.items()
        if name != "pdsh" or not NOT_FROM_PDSH.search(text)
    }
    keys, found = list(forms), defaultdict(lambda: defaultdict(list))
    with open_case(write_inputs(tmp_path_factory.mktemp("forms"), forms.values())) as database:
        for row in database.query(f"FROM ({READING}) JOIN capture_origin USING (capture_id)"):
            path, name = keys[row["input_id"] - 1]
            # A drive with no name goes by its line, which a prompt moves.
            found[path][name].append(re.sub(r"(:|line )\d+\b", "", row["said"]))
    return found


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_every_form_reads_as_the_clean_file(path, readings):
    clean = sorted(readings[path]["clean"])
    differences = {
        name: sorted({*said} ^ {*clean})
        for name, said in readings[path].items()
        if sorted(said) != clean
    }
    assert clean
    assert differences == {}
