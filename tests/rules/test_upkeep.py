"""Upkeep and traps, as the evidence for them lies in other tools' bundles."""

from tests.support import findings_of, tarball

SOSREPORT = {
    "sos_commands/kernel/uname_-a": "Linux sim 6.8.0-60-generic #63 SMP x86_64 GNU/Linux",
    "sos_commands/kernel/lsmod": "Module                  Size  Used by\nnvidia  56786944  4",
    "sos_commands/kernel/dkms_status": "nvidia/570.133.20, 6.8.0-60-generic, x86_64: installed",
    "sos_commands/systemd/systemctl_list-units_--failed": "kubelet.service loaded failed failed k",
    "sos_commands/firewall_tables/iptables_-vnxL": "Chain INPUT (policy ACCEPT 0 packets, 0 bytes)",
    "boot/grub/grub.cfg": "linux /vmlinuz-6.8.0-62-generic ro\nlinux /vmlinuz-6.8.0-60-generic",
    "proc/cmdline": "BOOT_IMAGE=/vmlinuz-6.8.0-60-generic ro",
    "proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  570.86.15  Thu",
    "usr/lib/modprobe.d/systemd.conf": "options bonding max_bonds=0",
    "etc/ssh/sshd_config": "PasswordAuthentication no",
    "etc/ssh/sshd_config.d/50-cloud-init.conf": "PasswordAuthentication yes",
    "etc/apt/apt.conf.d/20auto-upgrades": 'APT::Periodic::Unattended-Upgrade "0";',
}
RULE = "_" * 44
BUG_REPORT = f"""Start of NVIDIA bug report log file.
uname: Linux sim 6.8.0-60-generic #63 SMP x86_64 GNU/Linux
{RULE}

*** /var/lib/dkms/nvidia/535.154.05/build/make.log
DKMS make.log for nvidia-535.154.05 for kernel 6.11.0-8-generic (x86_64)
make[2]: *** [scripts/Makefile.build:244: nvidia/nv.o] Error 1
{RULE}

/usr/bin/systemctl status nvidia-powerd.service
x nvidia-powerd.service - nvidia-powerd service
     Active: failed (Result: exit-code)
{RULE}

End of NVIDIA bug report log file.
"""


def test_a_sosreport(tmp_path):
    files = {f"sosreport-sim/{name}": f"{text}\n".encode() for name, text in SOSREPORT.items()}
    (tmp_path / "sos.tgz").write_bytes(tarball(files))
    assert [finding["rule"] for finding in findings_of(tmp_path / "sos.tgz")["findings"]] == [
        "upkeep/service_failed",
        "trap/driver_not_loaded",
        "trap/module_not_built",
        "trap/nouveau_not_blacklisted",
        "upkeep/automatic_updates_off",
        "upkeep/kernel_needs_reboot",
        "upkeep/weak_sshd",
        "upkeep/no_firewall",
    ]


def test_a_bug_report(tmp_path):
    (tmp_path / "report.log").write_text(BUG_REPORT)
    result = findings_of(tmp_path / "report.log")
    assert result["headline"].startswith("Mend sim before its next reboot. Kernel 6.11.0-8-generic")
    assert [finding["rule"] for finding in result["findings"]] == [
        "trap/module_not_built",
        "upkeep/unit_failed",
        "upkeep/kernel_needs_reboot",
    ]
