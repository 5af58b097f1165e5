"""All that `serve` holds in memory on SQLite, once every member has had a turn."""

from benchmarks.scale import chatter, community, footprint, report
from benchmarks.service import Service


def measure(service: Service, *, members: int) -> None:
    community.grow(service, members=members, held=0, wanted=members * chatter.SITTING)
    server = service.serve()
    community.visit_everyone(service, service.key(), members)
    commands = ["serve", "web", "worker", "scheduler"]
    peaks = {command: footprint.peaks_of(server, command) for command in commands}
    total = sum(map(sum, peaks.values()))
    rows = [[command, len(each), sum(each)] for command, each in peaks.items()]
    report.table(
        f"The embedded service, with {members:,} members of {chatter.SITTING} memories",
        ["", "Processes", "Peak megabytes, added up"],
        [*rows, ["All", "", total]],
    )
    report.target("the embedded service under 1 GB", is_met=total < 1000)
