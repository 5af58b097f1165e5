"""The time that processes use and the memory that they hold, in megabytes, as Linux counts it."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.service import Service

FLAT = 1.25  # the most that a peak may grow by, over ten times the data


def peak_of(pid: int) -> float:
    """The most that was ever resident, shared or not."""
    return _read(f"/proc/{pid}/status", "VmHWM")


def share_of(pid: int) -> float:
    """What is resident now, with pages that are shared divided among those who share them."""
    return _read(f"/proc/{pid}/smaps_rollup", "Pss")


def seconds_used_by(pid: int) -> float:
    """Of processor time, its own and the kernel's."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def of_command(service: Service, *arguments: object) -> tuple[float, float]:
    """Its peak, and the seconds that it took. It must succeed."""
    started, peak = time.monotonic(), 0.0
    process = service.start(*map(str, arguments))
    while process.poll() is None:
        peak = max(peak, peak_of(process.pid))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{arguments[0]} failed: {service.log.read_text()[-1000:]}")
    return peak, time.monotonic() - started


def _read(path: str, field: str) -> float:
    with suppress(OSError):
        if found := re.search(rf"^{field}:\s+(\d+) kB", Path(path).read_text(), re.MULTILINE):
            return int(found[1]) / 1024
    return 0.0  # it has just ended
