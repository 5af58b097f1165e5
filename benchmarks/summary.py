"""The headline figures from one run: accuracy, and speed beside mem0 and an earlier checkout.

python -m benchmarks.summary DATA_FOLDER [--against CHECKOUT] [MEM0_OPTIONS]
"""

import signal
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks import datasets, growth, recall
from benchmarks.datasets import LOCOMO, ONE_ROOM, REAL_CHATS
from benchmarks.scale import load, report
from benchmarks.servers import on_postgresql, on_sqlite
from benchmarks.service import ROOT

Row = tuple[str, float, float]  # what, the figure, and its aim


def accuracy_and_mem0(trials: recall.Trials) -> list[Row]:
    ours = {name: systems["Confidante"] for name, systems in trials.items()}
    rows = [
        ("Real chats, recall@10", ours[REAL_CHATS].recall_at(10), 0.63),
        ("LoCoMo, recall@10", ours[LOCOMO].recall_at(10), 0.86),
        ("LoCoMo, multi-hop, recall@10", ours[LOCOMO].recall_at(10, "multi-hop"), 0.66),
        ("One room, recall@10", ours[ONE_ROOM].recall_at(10), 0.68),
    ]
    for name, manner, aims in ((LOCOMO, "", (10, 50)), ("careless", ", careless bot", (6, 30))):
        if "mem0" in trials[name]:
            labels = [f"{what} against mem0{manner}" for what in ("Recall", "Writing")]
            rows += zip(labels, recall.ratios(trials[name]), aims, strict=True)
    return rows


def under_load(earlier: Path, seconds: float) -> list[Row]:
    rows: list[Row] = []
    for database, installation in (("PostgreSQL", on_postgresql), ("SQLite", on_sqlite)):
        runs = []
        for checkout in (earlier, ROOT):
            with installation(checkout) as service:
                runs.append(load.measure(service, seconds=seconds))
        then, now = runs
        rows.append((f"Requests a second on {database}, against before", now[0] / then[0], 2.5))
    return [*rows, ("A correction's p95 on SQLite, times shorter", then[1] / now[1], 5)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="an earlier checkout, to put under load too")
    parser.add_argument("--seconds", type=float, default=12, help="of each load")
    options = recall.read_arguments(parser)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers stop too

    trials = recall.measure(options)
    recall.print_tables(trials)
    rows = accuracy_and_mem0(trials)
    if options.against:
        rows += under_load(options.against, options.seconds)
    table = [(what, f"{got:.3g}", f"{aim}", got >= aim) for what, got, aim in rows]
    with on_sqlite() as service:
        conversations = datasets.locomo(options.data / datasets.FILES[LOCOMO])
        few, many = map(median, growth.larger_member(service, conversations).values())
    cold = "A cold recall of 6,000 messages against one of 600"
    table.append((cold, f"{many / few:.3g}", "at most 2.5", many / few <= 2.5))
    report.table(
        "Summary",
        ["", "Measured", "Aim", ""],
        [(*cells, "met" if is_met else "**missed**") for *cells, is_met in table],
    )


if __name__ == "__main__":
    main()
