"""`dcgmi dmon`. Its columns are dcgm-exporter's fields, so they become the same series."""

import re
from collections.abc import Iterator

from ...tables.gpus import GpuSighting
from ...tables.metrics import MetricSample, MetricSeries
from ...tables.schema import Row
from .. import parser
from ..document import Document

HEADER = r"^[ \t]*# ?Entity(?: +Id)?[ \t]+(\w.*)"
ROW = re.compile(r"[ \t]*GPU +(\d{1,3})[ \t]+(\S.*)")
# Field id, column heading and the exporter's name, as `dcgmi dmon -l` lists them.
FIELDS = (
    (100, "SMCLK", "SM_CLOCK"),
    (101, "MMCLK", "MEM_CLOCK"),
    (112, "DVCCTR", "CLOCKS_EVENT_REASONS"),
    (113, "SMMAX", "MAX_SM_CLOCK"),
    (140, "MMTMP", "MEMORY_TEMP"),
    (150, "TMPTR", "GPU_TEMP"),
    (151, "GMMOT", "MEM_MAX_OP_TEMP"),
    (152, "GGMOT", "GPU_MAX_OP_TEMP"),
    (155, "POWER", "POWER_USAGE"),
    (158, "SDTMP", "SLOWDOWN_TEMP"),
    (160, "PMLMT", "POWER_MGMT_LIMIT"),
    (163, "PMDEF", "POWER_MGMT_LIMIT_DEF"),
    (164, "EPLMT", "ENFORCED_POWER_LIMIT"),
    (190, "PSTAT", "PSTATE"),
    (191, "FANSP", "FAN_SPEED"),
    (202, "RPCTR", "PCIE_REPLAY_COUNTER"),
    (203, "GPUTL", "GPU_UTIL"),
    (230, "XIDER", "XID_ERRORS"),
    (235, "PCIMG", "PCIE_MAX_LINK_GEN"),
    (236, "PCIMW", "PCIE_MAX_LINK_WIDTH"),
    (237, "PCILG", "PCIE_LINK_GEN"),
    (238, "PCILW", "PCIE_LINK_WIDTH"),
    (250, "FBTTL", "FB_TOTAL"),
    (251, "FBFRE", "FB_FREE"),
    (252, "FBUSD", "FB_USED"),
    (310, "ESVTL", "ECC_SBE_VOL_TOTAL"),
    (311, "EDVTL", "ECC_DBE_VOL_TOTAL"),
    (312, "ESATL", "ECC_SBE_AGG_TOTAL"),
    (313, "EDATL", "ECC_DBE_AGG_TOTAL"),
    (390, "RPSBE", "RETIRED_SBE"),
    (391, "RPDBE", "RETIRED_DBE"),
    (392, "RPPEN", "RETIRED_PENDING"),
    (393, "URMPS", "UNCORRECTABLE_REMAPPED_ROWS"),
    (394, "CRMPS", "CORRECTABLE_REMAPPED_ROWS"),
    (395, "RRF", "ROW_REMAP_FAILURE"),
    (396, "RRP", "ROW_REMAP_PENDING"),
    (409, "NFELT", "NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL"),
    (419, "NDELT", "NVLINK_CRC_DATA_ERROR_COUNT_TOTAL"),
    (429, "NRELT", "NVLINK_REPLAY_ERROR_COUNT_TOTAL"),
    (439, "NRCLT", "NVLINK_RECOVERY_ERROR_COUNT_TOTAL"),
)
METRICS = {str(key): f"DCGM_FI_DEV_{metric}" for *keys, metric in FIELDS for key in keys}


@parser("dcgm_dmon", rf"{HEADER}\n(?:.*\n)?[ \t]*GPU")
def dmon(document: Document) -> Iterator[Row]:
    columns: list[str] = []
    series: dict[tuple[str, str], MetricSeries] = {}
    for number, text in document:
        if header := re.match(HEADER, text):
            columns = [METRICS.get(column, column) for column in header[1].split()]
        # A cell with spaces in it would shift the others.
        elif (row := ROW.match(text)) and len(cells := row[2].split()) == len(columns):
            gpu = GpuSighting(number, gpu_index=int(row[1]))
            yield gpu
            for metric, cell in zip(columns, cells, strict=True):
                if (value := _value(cell)) is not None:
                    known = series.get((gpu.name, metric))
                    series_id = known.series_id if known else len(series)
                    series[gpu.name, metric] = MetricSeries(
                        number, series_id, metric, {"gpu": row[1]}, gpu.name, value
                    )
                    yield MetricSample(number, series_id, None, value)
    yield from series.values()


def _value(cell: str) -> float | None:
    try:
        return float(int(cell, 16)) if cell.startswith("0x") else float(cell)
    except (ValueError, OverflowError):
        return None
