"""All that `serve` holds in memory on SQLite, once every member has had a turn."""

from benchmarks.scale import chatter, community, footprint, report
from benchmarks.service import Service, processes_of


def measure(service: Service, *, members: int) -> None:
    community.grow(service, members=members, held=0, wanted=members * chatter.SITTING)
    server = service.serve()
    community.visit_everyone(service, service.key(), members)
    rows = []
    for command in ("serve", "web", "worker", "encoder", None):
        pids = processes_of(server, command)
        held, peak = sum(map(footprint.share_of, pids)), max(map(footprint.peak_of, pids))
        rows.append([command or "All", len(pids), held, peak])
    report.table(
        f"The embedded service, with {members:,} members of {chatter.SITTING} memories",
        ["", "Processes", "Megabytes held (PSS)", "Largest peak of one (RSS)"],
        rows,
    )
    report.target("the embedded service under 1 GB", is_met=held < 1000)
