"""Figures as Markdown on standard output, and the targets that they meet or miss."""

import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import numpy as np

missed: list[str] = []


def median_ms(seconds: Sequence[float]) -> float:
    return float(np.median(seconds)) * 1000


def p95_ms(seconds: Sequence[float]) -> float:
    return float(np.percentile(seconds, 95)) * 1000


def progress(doing: str) -> None:
    print(f"{datetime.now(UTC):%H:%M:%S} {doing}", file=sys.stderr)


def table(title: str, heading: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = [heading, ["---"] * len(heading), *rows]
    cells = ("| " + " | ".join(map(_cell, line)) + " |" for line in lines)
    print(f"\n### {title}\n", *cells, "", sep="\n", flush=True)


def target(claim: str, *, is_met: bool) -> None:
    print(f"- {'Met' if is_met else 'MISSED'}: {claim}", flush=True)
    if not is_met:
        missed.append(claim)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
