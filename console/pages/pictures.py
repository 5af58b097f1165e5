"""Where things go in a chart, a lineage and an entity graph. templates/pictures/ draws them."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from governance.queries.overview import Capped
from memories.graph import Edge
from memories.language.terms import fold
from memories.models import Memory

BAR_STEP, CHART_HEIGHT = 10, 100
BOX_WIDTH, BOX_HEIGHT, BOX_GAP = 190, 54, 44
GRAPH_STEP, GRAPH_COLUMN = 40, 125
MOST_ENTITIES, LONGEST_LABEL = 24, 13


@dataclass(frozen=True)
class Node:
    x: int
    y: int
    subject: Any


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    nodes: list[Node]
    paths: list[str]


@dataclass(frozen=True)
class Chart:
    width: int
    bars: list[Node]  # each of a day and its count; `y` is its top
    total: str


def bars(counts: dict[date, Capped]) -> Chart:
    highest = max(1, *counts.values())
    drawn = [
        Node(place * BAR_STEP, CHART_HEIGHT - math.ceil(CHART_HEIGHT * n / highest), (day, n))
        for place, (day, n) in enumerate(counts.items())
    ]
    is_capped = any(n > n.cap for n in counts.values())
    total = sum(min(n, n.cap) for n in counts.values())
    return Chart(len(drawn) * BAR_STEP, drawn, f"{total:,}{'+' * is_capped}")


def lineage(versions: list[Memory]) -> Picture:
    """Each version stands to the left of the one that replaced it."""
    by_id = {version.pk: version for version in versions}

    def steps_to_latest(version: Memory) -> int:
        seen = {version.pk}
        while version.superseded_by_id in by_id.keys() - seen:
            version = by_id[version.superseded_by_id]
            seen.add(version.pk)
        return len(seen) - 1

    steps = {version.pk: steps_to_latest(version) for version in versions}
    stacked: Counter[int] = Counter()
    nodes = {}
    for version in versions:
        column = max(steps.values()) - steps[version.pk]
        x, y = column * (BOX_WIDTH + BOX_GAP), stacked[column] * (BOX_HEIGHT + 12)
        nodes[version.pk] = Node(x + 1, y + 1, version)
        stacked[column] += 1
    middle = BOX_HEIGHT // 2
    paths = [
        _curve(node.x + BOX_WIDTH, node.y + middle, to.x - 2, to.y + middle) + " m-5 -4 l5 4 l-5 4"
        for node in nodes.values()
        if (to := nodes.get(node.subject.superseded_by_id))
    ]
    width = max(node.x for node in nodes.values()) + BOX_WIDTH + 1
    height = max(node.y for node in nodes.values()) + BOX_HEIGHT + 1
    return Picture(width, height, list(nodes.values()), paths)


def entities(edges: list[Edge]) -> Picture:
    """A tree from the member: their own people, pets and places, and then those of each."""
    own = [edge for edge in edges if not edge.of][:MOST_ENTITIES]
    further = defaultdict(list)
    for edge in edges:
        further[fold(edge.of)].append(edge)
    nodes, paths, row = [], [], 0
    for edge in own:
        theirs = further.pop(fold(edge.name), [])[:MOST_ENTITIES]
        rows = max(1, len(theirs))
        label_width = 24 + 7 * min(LONGEST_LABEL, max(len(edge.name), len(edge.relation)))
        node = Node(56, round((row + rows / 2) * GRAPH_STEP), edge)
        nodes.append(node)
        for place, leaf in enumerate(theirs):
            y = round((row + place + 0.5) * GRAPH_STEP)
            nodes.append(Node(node.x + GRAPH_COLUMN, y, leaf))
            paths.append(_curve(node.x + label_width, node.y, nodes[-1].x, y))
        row += rows
    height = row * GRAPH_STEP
    paths += [_curve(28, height // 2, node.x, node.y) for node in nodes if not node.subject.of]
    return Picture(max((node.x for node in nodes), default=0) + 110, height, nodes, paths)


def _curve(x1: int, y1: int, x2: int, y2: int) -> str:
    bend = (x1 + x2) // 2
    return f"M{x1} {y1} C{bend} {y1} {bend} {y2} {x2} {y2}"
