import os
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from random import Random
from shutil import rmtree
from tempfile import mkdtemp
from threading import Event

from benchmarks import kills
from benchmarks.kills import checks
from benchmarks.kills.clients import Bot
from benchmarks.kills.parts import Command, Everything, FolderBroker, Part
from benchmarks.scale import report
from benchmarks.servers import Postgres, Redis
from benchmarks.service import Service, eventually

BOTS = 3
ACTS_BETWEEN_KILLS = 6


def install(stack: ExitStack, folder: Path, *, embedded: bool) -> tuple[Service, dict[str, Part]]:
    parts: dict[str, Part] = {}
    environment = {"METRICS_TOKEN": "token", "WEB_THREADS": "4"}
    if not embedded:
        # The system's cache outlives a killed process, so syncing would change only the time taken.
        parts["database"] = postgres = stack.enter_context(Postgres("--fsync=off"))
        parts["broker"] = redis = stack.enter_context(Redis())
        environment |= {"DATABASE_URL": postgres.url, "CELERY_BROKER_URL": redis.url}
    service = Service(folder, **environment)
    service.run("config", "set", "community_memory", "room")
    os.environ.update(service.environment)
    stack.enter_context(Command(service, "scheduler"))
    parts["web"] = stack.enter_context(Command(service, "web", "--port", str(service.port)))
    parts["worker"] = stack.enter_context(Command(service, "worker"))
    if embedded:
        parts["database"] = Everything(parts["web"], parts["worker"])
        parts["broker"] = FolderBroker(service)
    return service, parts


def kill_under_load(
    parts: dict[str, Part], bots: list[Bot], victims: list[str], random: Random, deadline: float
) -> Counter[str]:
    stop, killed = Event(), Counter[str]()
    with ThreadPoolExecutor(len(bots)) as threads:
        running = [threads.submit(bot.run, stop) for bot in bots]

        def has_failed() -> bool:
            return any(bot.done() for bot in running)

        def let_them_work() -> None:
            wanted = sum(bot.done for bot in bots) + ACTS_BETWEEN_KILLS
            eventually(lambda: sum(bot.done for bot in bots) >= wanted or has_failed(), seconds=600)

        try:
            for victim in victims:
                let_them_work()
                if has_failed() or time.monotonic() > deadline:
                    break
                time.sleep(random.uniform(0, 0.2))
                parts[victim].crash()
                parts[victim].start()
                killed[victim] += 1
                if killed.total() % 25 == 0:
                    report.progress(f"{killed.total():,} kills")
        finally:
            stop.set()
    for bot in running:
        bot.result()
    return killed


def main() -> None:
    parser = ArgumentParser(description=kills.__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument(
        "--seed", type=int, default=1, help="of the acts and victims, not the timing"
    )
    parser.add_argument("--embedded", action="store_true", help="on SQLite and the folder broker")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop killing by then")
    options = parser.parse_args()
    random, folder = Random(options.seed), Path(mkdtemp(prefix="kills-"))
    report.progress(f"working in {folder}, which is kept if anything fails")

    with ExitStack() as stack:
        service, parts = install(stack, folder, embedded=options.embedded)
        key = service.key()
        bots = [Bot(service.url, key, number, options.seed) for number in range(BOTS)]
        victims = (sorted(parts) * options.kills)[: options.kills]
        random.shuffle(victims)
        deadline = time.monotonic() + options.minutes * 60
        killed = kill_under_load(parts, bots, victims, random, deadline)
        eventually(lambda: not service.backlog(), seconds=1800)  # unasked: the sweep must find it
        faults = [fault for bot in bots for fault in checks.of_members(bot)]
        faults += checks.of_stores(service, bots)

    report.table(f"{killed.total():,} kills", ["Killed", "Times"], sorted(killed.items()))
    acts = sum((bot.acts for bot in bots), Counter[str]())
    acts["tries that failed, and were repeated"] = sum(bot.retries for bot in bots)
    report.table("Meanwhile", ["Acts", "Count"], sorted(acts.items()))
    if faults:
        sys.exit("\n".join(faults))
    print("Nothing acknowledged was lost or doubled, nothing erased is back, and `verify` passes.")
    rmtree(folder)


if __name__ == "__main__":
    main()
