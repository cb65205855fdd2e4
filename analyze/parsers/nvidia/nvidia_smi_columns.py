"""Name the columns of `--format=csv,noheader` rows, where their values leave no doubt."""

import re

ADDRESS = r"[0-9A-F]{8}:[0-9A-F]{2}:[0-9A-F]{2}\.\d"
UUID = r"GPU-[0-9a-f]{8}-[0-9a-f-]{27}"
STAMP = r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d{3}"
MODEL = r"(?:NVIDIA|Tesla|GeForce|Quadro|GRID) [\w .-]{1,50}"
NEEDS_RESET = "[GPU requires reset]"
MEASURE = r"\[GPU requires reset\]|\d+ MiB|\d+\.\d\d W|\d+ MHz"
CELL = r"[\w .:%/\[\]-]{1,60}"
BARE_ROW = (
    rf"^(?:(?:{CELL}, )+(?:{ADDRESS}|{UUID}|{MEASURE})|(?:{ADDRESS}|{UUID}|{MEASURE}), {CELL}"
    rf"|{STAMP}, \d+(?: %)?, \d+(?: %)?|(?:\d+, )?{MODEL}, \d{CELL})(?:, {CELL})* *$"
)
ACTIONS = ("Reset", "Reboot", "Drain P2P", "Drain and Reset")
ACTION = "|".join(ACTIONS)
PLACEHOLDER = r"\[[\w /]+\]|N/A"
# Adapters, switches and drivers are NVIDIA's too, and are reset and rebooted.
GPU_MODEL = (
    r"(?:(?:NVIDIA|Tesla) (?:G[BH]|[A-Z])\d{1,4}[A-Za-z]?"
    r"|(?:NVIDIA )?(?:GeForce|Quadro|GRID|RTX|TITAN))(?:[ -][A-Z0-9]\w*)*"
)
# Rows such as `0, Reset` have no address or unit to recognise them by. They count only if one has
# an action, since rows that all say None could answer any query.
INDEX_OR_MODEL = rf"(?:\d{{1,2}}|(?:\d{{1,2}}, )?{GPU_MODEL})"
ACTION_ROW = rf"^[ \t]*{INDEX_OR_MODEL}, (?:{ACTION})[ \r]*$"
HEADERLESS_ROW = rf"{BARE_ROW}|^\s*{INDEX_OR_MODEL}, (?:None|{ACTION}|{PLACEHOLDER})\s*$"
MOST_GPUS = 16  # A larger number that stands alone is more likely a temperature.

SHAPES = {
    "timestamp": STAMP,
    "pci.bus_id": ADDRESS,
    "uuid": UUID,
    "name": MODEL,
    "serial": r"[01]\d{12}",
    "pstate": r"P\d\d?",
    "gpu_recovery_action": f"None|{ACTION}",
    "vbios_version": r"[0-9A-F]{2}(?:\.[0-9A-F]{2}){4}",
    "driver_version": r"[3-9]\d\d\.\d{2,3}\.\d\d",
    # A limit is a whole number of watts, and a draw seldom is.
    "power.draw": r"\d+\.\d\d W",
    # The mask of supported reasons has its lowest three bits set, which no reading has.
    "clocks_event_reasons.active": r"0x0{12}[0-9A-F]{3}[0-68-9A-E]",
}
SHAPE_NAMES = ("", *SHAPES)
ANY_SHAPE = re.compile("|".join(f"({shape})" for shape in SHAPES.values()))
REMAPPED_ROWS = {
    "remapped_rows.correctable": r"\d+",
    "remapped_rows.uncorrectable": r"\d+",
    "remapped_rows.pending": "Yes|No",
    "remapped_rows.failure": "Yes|No",
}


def shapes_of(row: list[str]) -> list[str | None]:
    """The column that each cell looks like: empty if none, and None for a placeholder."""
    return [None if _is_placeholder(cell) else _shape(cell) for cell in row]


def is_nvidia_smi(rows: list[list[str]]) -> bool:
    """Other tools print units too, so require a GPU's name or action, or two kinds of measure."""
    if any(NEEDS_RESET in cells for cells in rows) or _has_action_row(rows):
        return True
    row = rows[0]
    own = rf"{ADDRESS}|{UUID}|(?!.*Corporation){MODEL}"
    kinds = (STAMP, r"\d+ MiB", r"\d+\.\d\d W", r"\d+ MHz", r"\d+ %", SHAPES["pstate"])
    return any(re.fullmatch(own, cell) for cell in row) or (
        sum(any(re.fullmatch(kind, cell) for cell in row) for kind in kinds) >= 2
    )


def columns_from_values(rows: list[list[str]], shapes: list[str | None]) -> list[str]:
    """A name for each column; empty where it could be several things."""
    columns = [set(cells) for cells in zip(*rows, strict=True)]
    names = [shape or "" for shape in shapes]
    named_by = {"pci.bus_id", "uuid"} & set(names)
    plain = _has_action_row(rows)
    of_gpus = named_by or plain or any(_all(GPU_MODEL, cells) for cells in columns)
    for at, cells in enumerate(columns):
        if names[at] == "power.draw" and _all(r"\d+\.[05]0 W", cells):
            names[at] = ""
        if names[at] == "gpu_recovery_action" and (cells.isdisjoint(ACTIONS) or not of_gpus):
            names[at] = ""
    names = [name if names.count(name) == 1 else "" for name in names]
    if plain and columns[0] <= set(map(str, range(MOST_GPUS))):
        names[0] = "index"
    unnamed = [at for at, name in enumerate(names) if not name]
    if named_by and len(unnamed) == len(REMAPPED_ROWS):
        expected = zip(unnamed, REMAPPED_ROWS.values(), strict=True)
        if all(_all(shape, columns[at]) for at, shape in expected):
            for at, name in zip(unnamed, REMAPPED_ROWS, strict=True):
                names[at] = name
            return names
    if unnamed and unnamed[0] == (names[0] == "timestamp"):
        count = len(columns[unnamed[0]])
        counts_up = all(row[unnamed[0]] == str(at % count) for at, row in enumerate(rows))
        if counts_up and "index" not in names and (count > 1 or named_by or "name" in names):
            names[unnamed[0]] = "index"
    return names


def _has_action_row(rows: list[list[str]]) -> bool:
    return any(re.match(ACTION_ROW, ", ".join(cells)) for cells in rows)


def _is_placeholder(cell: str) -> bool:
    return cell.startswith(("[", "N/A"))


def _shape(cell: str) -> str:
    found = ANY_SHAPE.fullmatch(cell)
    return SHAPE_NAMES[(found and found.lastindex) or 0]


def _all(shape: str, cells: set[str]) -> bool:
    values = [cell for cell in cells if not _is_placeholder(cell)]
    return bool(values) and all(re.fullmatch(shape, cell) for cell in values)
