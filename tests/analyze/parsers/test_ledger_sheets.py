"""The ledgers' CSVs as spreadsheets save them."""

import csv
import io
from datetime import timedelta, timezone

import pytest

from tests.support.ledger_records import (
    at,
    completions,
    example,
    figures,
    inventory,
    ledgers,
    notes,
)

KEY_FIGURES = "capacity allocated slot_hours accepted lost"
EXPECTED = [40, 25, 12, 100, 3]


def saved(change=lambda rows: rows, top="", **dialect):
    def save(text):
        written = io.StringIO(top)
        written.seek(0, io.SEEK_END)
        csv.writer(written, **dialect).writerows(change(list(csv.reader(text.splitlines()))))
        return written.getvalue()

    return {name: save(text) if name.endswith("csv") else text for name, text in example().items()}


FORMS = {
    "semicolons": saved(delimiter=";", top="sep=;\n"),
    "tabs": saved(delimiter="\t"),
    "quoted": saved(quoting=csv.QUOTE_ALL),
    "title": saved(top="Pool report, week 19\n,,,\n"),
    "reversed": saved(lambda rows: [row[::-1] for row in rows]),
    "capitals": saved(lambda rows: [[cell.upper() for cell in row] for row in rows]),
    "padded": saved(lambda rows: [["", *(f" {cell} " for cell in row), ""] for row in rows]),
    "remarks": saved(
        lambda rows: [[*row, 'one, "two"\nthree' * bool(n)] for n, row in enumerate(rows)]
    ),
    "blank rows": saved(lambda rows: [line for row in rows for line in (row, [], [""] * len(row))]),
    "joined": saved(lambda rows: [*rows[:3], rows[0], *rows[3:]]),
    "typed": example()
    | {"completions.csv": example()["completions.csv"].replace("accepted", "\uff41ccepted.")},
    "no zone": example("%Y-%m-%d %H:%M:%S"),
    "offset": example(lambda time: time.astimezone(timezone(-timedelta(hours=9.5))).isoformat()),
    "dots": example("%d.%m.%Y %H:%M"),
    "year first": example("%Y/%m/%d %I:%M:%S %p"),
    "month name": example('"%B %d, %Y %H:%M UTC"'),
    "short name": example("%d-%b-%y %H:%M"),
    "epoch": example(lambda time: f"{time.timestamp():.0f}"),
    "serial": example(lambda time: f"{time.timestamp() / 86400 + 25569:.8f}"),
}
SLASHES = example("%m/%d/%Y %H:%M")
GOOD = [("a", 8, "accepted"), ("b", 17, "accepted")]
OTHERS = {
    "ambiguous": SLASHES,
    "settled": {"c": SLASHES["completions.csv"] + "train,x,05/13/2026 09:00,failed\n"},
    "mixed": {
        "c": SLASHES["completions.csv"] + "t,x,05/13/2026 09:00,failed\nt,y,13/05/2026 09:00,failed"
    },
    "bad time": {"c": completions(*GOOD) + "train,c,yesterday,accepted\ntrain,d,,accepted\n"},
    "open quote": {"c": completions(GOOD[0], ('"c', 9, "accepted"), GOOD[1])},
    "bad kind": {"a": f"job,node,device,kind,start,end\nj,n,0,vgpu,{at(8)},{at(9)}\n"},
    "no column": {"a": f"job,node,device,kind,start\nj,n,0,gpu,{at(8)}\n"},
    "rounded": {"c": completions(*[("1.23457E+15", hour, "accepted") for hour in (8, 17)])},
    "another table": {"gpus": inventory(), "c": "job,start,end,status\nbackup,1,2,ok\n"},
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return ledgers(tmp_path_factory.mktemp("sheets"), FORMS | OTHERS)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_figures(form, read):
    assert figures(read[form], KEY_FIGURES) == EXPECTED
    assert [note for note in read[form]["notes"] if note["is_problem"]] == []


def test_an_ambiguous_date_is_never_guessed(read):
    assert figures(read["ambiguous"], "allocated accepted") == [None, None]
    message = notes(read["ambiguous"])["ambiguous_date"]
    assert 'line 2 has "05/04/2026 07:30"' in message
    assert "date_order" in message


def test_a_later_date_in_the_file_settles_the_order(read):
    assert read["settled"]["accepted"] == 100
    assert read["mixed"]["accepted"] is None


def test_the_site_file_and_the_hosts_zone_settle_a_date(tmp_path):
    inputs = {
        "local": example(lambda time: (time + timedelta(hours=2)).strftime("%d/%m/%Y %H:%M")),
        "contrary": OTHERS["settled"],
    }
    windows = {"local": ("2026-05-04 10:00", "2026-05-04 20:00")}
    found = ledgers(tmp_path, inputs, 'date_order = "day-first"', windows, zone="Europe/Berlin")
    assert figures(found["local"], KEY_FIGURES) == EXPECTED
    assert found["local"]["since"] == "2026-05-04T08:00:00Z"
    assert "which is not day-first" in notes(found["contrary"])["ambiguous_date"]


@pytest.mark.parametrize(
    ("name", "accepted", "words"),
    [
        ("bad time", 2, "line 4 (and 1 more) was left out: its time is 'yesterday'"),
        ("open quote", 2, "line 3 was left out: a quote"),
        ("bad kind", None, "its kind is 'vgpu'; write gpu, mig or slot"),
        ("no column", None, "no column called end"),
    ],
)
def test_a_bad_row_is_named_and_costs_no_other(name, accepted, words, read):
    assert read[name]["accepted"] == accepted
    assert words in notes(read[name])["rows_left_out"]


def test_ids_that_a_spreadsheet_rounded_are_pointed_out(read):
    assert "1.23457E+15" in notes(read["rounded"])["rounded_ids"]


def test_another_table_with_some_of_the_headings_is_no_record(read):
    assert read["another table"] is None
