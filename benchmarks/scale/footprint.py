"""The most resident memory that a process has held, in megabytes, as Linux counts it."""

import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.service import Service, processes_of

FLAT = 1.25  # the most that a peak may grow by, over ten times the data


def peak_of(pid: int) -> float:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0.0  # it has just ended


def peaks_of(server: subprocess.Popen[bytes], command: str | None = None) -> list[float]:
    return [peak_of(pid) for pid in processes_of(server, command)]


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
