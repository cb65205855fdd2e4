"""Advice never counts, so a symptom that folded under it would leave the headline clear."""

from gpu_inquest.analyze.case.stages import open_case

NCCL = "NCCL WARN NET/IB : Got completion with error 4, opcode 0, len 0, vendor err 81 (Send)\n"


def test_advice_about_acs_does_not_hide_a_failed_job(tmp_path):
    (tmp_path / "job.log").write_text(NCCL)
    (tmp_path / "lspci.txt").write_text("ACSCtl: SrcValid+ TransBlk- ReqRedir+ CmpltRedir+\n")
    with open_case([[tmp_path]]) as database:
        counted = {row["rule"]: row["counted"] for row in database.query("FROM finding")}
    assert counted == {"job/nccl_protection_error": True, "pcie/switch_acs_on": False}
