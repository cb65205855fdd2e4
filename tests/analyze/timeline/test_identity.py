import json

from tests.support import FALL, GPU, findings_of, write_files

UUID = "GPU-51a1a7ed-0000-4000-8000-000000000001"
OTHER_UUID = UUID.replace("0001", "0002")


def listing(*gpus):
    blocks = (
        f"GPU 0000{address.upper()}\n    Serial Number : {serial}\n    GPU UUID : {uuid}\n"
        "    Remapped Rows\n        Pending : No\n"
        for address, serial, uuid in gpus
    )
    return f"Attached GPUs : {len(gpus)}\n" + "".join(blocks)


def diagnostic(*indexes, serial=None):
    results = [{"entity_id": n, "status": "Fail", "warnings": [{"error_id": 58}]} for n in indexes]
    entities = [{"entity_id": n, "serial_num": serial} for n in indexes]
    return json.dumps(
        {
            "DCGM Diagnostic": {
                "test_categories": [{"tests": [{"name": "memory", "results": results}]}]
            },
            "entity_groups": [{"entity_group": "GPU", "entities": entities}],
        }
    )


def analyse(folder, **files):
    result = findings_of(write_files(folder, **files))
    gpus = {c["id"]: c["in_inventory"] for c in result["components"] if c["kind"] == "gpu"}
    return gpus, {finding["rule"]: finding for finding in result["findings"]}


def test_one_gpu_under_five_names_is_one_component(tmp_path):
    gpus, findings = analyse(
        tmp_path,
        smi=listing((GPU, "1650000000001", UUID), ("0000:3b:00.0", "1650000000002", OTHER_UUID)),
        log=FALL,
        lspci="19:00.0 3D controller: NVIDIA Corporation GH100 (rev a1)",
        metrics=f'DCGM_FI_DEV_ROW_REMAP_FAILURE{{gpu="5",UUID="{UUID}"}} 1',
        diag=diagnostic(1, serial="1650000000001"),  # The serial outranks the index.
    )
    assert gpus == {GPU: True, "0000:3b:00.0": True}
    assert len(findings) == 3
    assert {finding["component"] for finding in findings.values()} == {GPU}


def test_gpus_that_share_a_board_serial_stay_apart(tmp_path):
    smi = listing((GPU, "032", UUID), ("0000:1a:00.0", "032", OTHER_UUID))
    gpus, findings = analyse(tmp_path, smi=smi, diag=diagnostic(1, serial="032"))
    assert len(gpus) == 2
    assert findings["dcgm/hardware_failure"]["component"] == "0000:1a:00.0"


def test_an_index_is_not_guessed_to_be_the_gpu_in_the_log(tmp_path):
    gpus, findings = analyse(tmp_path, log=FALL, diag=diagnostic(0))
    assert gpus == {GPU: False, "gpu0": True}
    assert findings["dcgm/hardware_failure"]["component"] == "gpu0"


def test_indexes_in_any_order_are_different_gpus(tmp_path):
    assert analyse(tmp_path, diag=diagnostic(1, 0))[0] == {"gpu0": True, "gpu1": True}


def test_the_log_ties_a_uuid_to_its_address(tmp_path):
    gpus, _ = analyse(
        tmp_path,
        log=f"NVRM: GPU at PCI:0000:19:00: {UUID}\n{FALL}",
        metrics=f'DCGM_FI_DEV_GPU_TEMP{{gpu="0",UUID="{UUID}"}} 30',
    )
    assert gpus == {GPU: True}


def test_an_earlier_card_is_not_held_against_its_successor(tmp_path):
    log = f"NVRM: GPU at PCI:0000:19:00: {OTHER_UUID}\n{FALL}"
    result = findings_of(write_files(tmp_path, log=log, smi=listing((GPU, "1650000000001", UUID))))
    (finding,) = result["findings"]
    assert (result["verdict"], finding["component"]) == ("clear", OTHER_UUID)
    assert finding["expected"]


def test_a_new_card_does_not_inherit_an_older_listing_s_fault(tmp_path):
    def dated(day, serial, uuid):
        return f"Timestamp : Mon Mar  {day} 09:00:00 2026\n" + listing((GPU, serial, uuid))

    before = dated(2, "1650000000001", UUID) + "        Remapping Failure Occurred : Yes\n"
    result = findings_of(write_files(tmp_path, a=before, b=dated(3, "1650000000002", OTHER_UUID)))
    serials = {component["id"]: component["serial"] for component in result["components"]}
    (finding,) = result["findings"]
    assert (serials[finding["component"]], serials[GPU]) == ("1650000000001", "1650000000002")
    assert result["verdict"] == "clear"


def test_a_logged_address_takes_no_other_gpu_out_of_a_list(tmp_path):
    names = "".join(
        f"GPU {index}: NVIDIA L4 (UUID: {uuid})\n" for index, uuid in enumerate([UUID, OTHER_UUID])
    )
    log = f"[900.000000] NVRM: GPU at PCI:0000:19:00: {UUID}\n[900.000000] {FALL}\n"
    parts = findings_of(write_files(tmp_path, names=names, log=log))["components"]
    assert [(part["id"], part["in_inventory"]) for part in parts if part["kind"] == "gpu"] == [
        (GPU, True),
        (OTHER_UUID, True),
    ]
