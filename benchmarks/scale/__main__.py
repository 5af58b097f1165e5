"""Measure the service at scale. It starts PostgreSQL and Redis itself, and needs Linux.

Figures go to standard output as Markdown. The exit status is 1 if a target was missed.
"""

import argparse
import signal
import sys
from itertools import product
from pathlib import Path

from benchmarks.scale import chatter, embedded, growth, importing, load, report, slow_model
from benchmarks.servers import on_postgresql, on_sqlite
from benchmarks.service import ROOT

PARTS = ["growth", "embedded", "import", "load", "slow-model"]


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=PARTS)
    add("--sizes", nargs="+", type=int, default=[100_000, 1_000_000], help="memories, rising")
    add("--members", type=int, default=2000)
    add("--no-verify", action="store_true", help="leave out verify and export, which take longest")
    add("--embedded-members", type=int, default=5000)
    add("--imports", nargs="+", type=int, default=[5000, 50_000], help="messages, rising")
    add("--seconds", type=float, default=30, help="of load, on each database")
    add("--beside", type=Path, help="a checkout of another version, to put under the same load")
    arguments = parser.parse_args()
    least = arguments.members * chatter.SITTING
    if arguments.sizes != sorted(arguments.sizes) or not 0 < least <= arguments.sizes[0]:
        parser.error(f"--sizes must rise, from at least {chatter.SITTING} for each member")
    return arguments


def main() -> None:
    asked = read_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers stop too
    if "growth" in asked.only:
        with on_postgresql() as service:
            whole = not asked.no_verify
            growth.measure(service, sizes=asked.sizes, members=asked.members, whole=whole)
    if "embedded" in asked.only:
        with on_sqlite() as service:
            embedded.measure(service, members=asked.embedded_members)
    if "import" in asked.only:
        with on_postgresql() as service:
            importing.measure(service, sizes=asked.imports)
    if "load" in asked.only:
        checkouts = [ROOT, *filter(None, [asked.beside])]
        for installation, checkout in product((on_postgresql, on_sqlite), checkouts):
            with installation(checkout) as service:
                load.measure(service, seconds=asked.seconds)
    if "slow-model" in asked.only:
        with on_postgresql() as service:
            slow_model.measure(service)
    report.progress("done")
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
