"""What importing a channel, and then undoing that, costs a newcomer in another guild.

    python -m benchmarks.beside_import [--messages 5000]

Each figure is a ratio to the same request on the same service, a moment before and at rest.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.fairness import TRIALS_AT_REST, Bystander, Timings
from benchmarks.scale import report
from benchmarks.scale.importing import write_channel
from benchmarks.service import Client, Service

GUILD = "busy"


def beside(
    name: str, job: Callable[[], object], other: Bystander, usual: Timings
) -> list[list[Any]]:
    report.progress(name.lower())
    started = time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(job)
        loaded = other.repeat(other.requests, lambda _: not running.done())
        running.result()
    took = time.perf_counter() - started
    figures = [report.median_ms, report.p95_ms]
    return [
        [name, took, request, len(seconds), *(f(seconds) / f(usual[request]) for f in figures)]
        for request, seconds in loaded.items()
    ]


def undo(operator: Client, count: int) -> None:
    memory = operator.get("/memories", guild=GUILD, user="0", kind="episode")["items"][0]
    events = operator.get(f"/memories/{memory['id']}", guild=GUILD, view="timeline")["timeline"]
    receipt = operator.post(f"/batches/{events[0]['batch']}/undo", {"guild": GUILD})
    assert receipt["messages"] == count, receipt


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=5000)
    count = parser.parse_args().messages
    with TemporaryDirectory() as folder, Service(folder) as service:
        path, key = service.folder / "channel.json", service.key("operator")
        write_channel(path, count)
        service.serve()
        other = Bystander(service, key)
        other.repeat(other.requests, lambda done: done < 3)  # warms it up
        usual = other.repeat(other.requests, lambda done: done < TRIALS_AT_REST)
        jobs: dict[str, Callable[[], object]] = {
            "Importing": lambda: service.run("import", "discord", path, "--guild", GUILD),
            "Undoing": lambda: undo(Client(service.url, key), count),
        }
        rows = [row for name, job in jobs.items() for row in beside(name, job, other, usual)]
    heading = ["Beside", "Its seconds", "Request", "Trials", "Median, × usual"]
    report.table(f"{count:,} messages, on SQLite", [*heading, "95th percentile, × usual"], rows)


if __name__ == "__main__":
    main()
