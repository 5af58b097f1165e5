"""Measure the extraction rules on LoCoMo and on a sample of chat, against model-made labels.

    python -m benchmarks.rule_quality locomo5.json [--unlabelled]

docs/extraction-quality.md gives the method and the criteria for labels.
"""

import argparse
import csv
import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import django

from benchmarks.shares import share

# The rules import the models, though they never open the database.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "console.settings")
django.setup()

from memories.extraction.rules import propose  # noqa: E402
from memories.vocabulary import Role  # noqa: E402
from memories.writeback.proposals import Proposal, Turn  # noqa: E402

LABELS = Path(__file__).parent / "labels" / "rule_quality.csv"
CHAT = LABELS.with_name("chat.txt")
FIRST_SET = frozenset({"conv-26", "conv-41"})
EARLIER_TURNS = 6
SAMPLED_TURNS = 400

Key = tuple[str, str]  # a turn's id, and the digest of the turn or of a proposal made from it


@dataclass(frozen=True)
class Reading:
    conversation: str
    turn_id: str
    text: str
    proposals: list[Proposal]
    is_observed: bool  # the data itself marks it as telling something about its speaker

    def key(self, proposal: Proposal | None = None) -> Key:
        parts = (proposal.kind, proposal.slot, proposal.text) if proposal else ()
        digest = hashlib.sha256("\n".join([self.text, *parts]).encode()).hexdigest()
        return f"{self.conversation}/{self.turn_id}", digest[:12]


def read(sample: dict[str, Any]) -> Iterator[Reading]:
    """Each turn is read as the member's, with the other speaker as the persona."""
    conversation = sample["conversation"]
    speakers = {conversation["speaker_a"], conversation["speaker_b"]}
    observed = {
        turn_id.strip()
        for sitting in sample["observation"].values()
        for observations in sitting.values()
        for _, cited in observations
        for turn_id in (cited.split(",") if isinstance(cited, str) else cited)
    }
    for name, sitting in conversation.items():
        if not isinstance(sitting, list):
            continue
        when = conversation[f"{name}_date_time"]
        sent_at = datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for index, said in enumerate(sitting):
            [persona] = speakers - {said["speaker"]}
            *earlier, turn = (
                Turn(n, Role.PERSONA if t["speaker"] == persona else Role.USER, t["text"], sent_at)
                for n, t in enumerate(sitting[max(0, index - EARLIER_TURNS) : index + 1])
            )
            turn_id, stored = said["dia_id"], _stored(turn, earlier, persona)
            yield Reading(sample["sample_id"], turn_id, said["text"], stored, turn_id in observed)


def read_chat() -> Iterator[Reading]:
    lines = [line for line in CHAT.read_text("utf-8").splitlines() if not line.startswith("#")]
    sent_at = datetime(2026, 1, 7, tzinfo=UTC)
    for number, line in enumerate(lines, 1):
        mark, _, exchange = line.partition(" ")
        *earlier, turn = (
            Turn(n, Role.PERSONA if said[0] == ">" else Role.USER, said.removeprefix(">"), sent_at)
            for n, said in enumerate(exchange.split(" // "))
        )
        yield Reading("chat", str(number), exchange, _stored(turn, earlier, "Miku"), mark == "+")


def _stored(turn: Turn, earlier: list[Turn], persona: str) -> list[Proposal]:
    return [one for one in propose(turn, earlier, persona) if not (one.retracts or one.closes)]


def sampled(readings: list[Reading]) -> list[Reading]:
    """Digests are in no order that the rules could favour, so their first make a fair sample."""
    return sorted(readings, key=lambda reading: reading.key()[::-1])[:SAMPLED_TURNS]


def report_precision(readings: list[Reading], labels: dict[Key, str]) -> None:
    judged = [(p, labels.get(r.key(p))) for r in readings for p in r.proposals]
    right = [(proposal, verdict == "right") for proposal, verdict in judged if verdict]
    print(f"  precision             {share([ok for _, ok in right])}")
    print(f"    stated              {share([ok for p, ok in right if not p.inferred])}")
    print(f"    inferred            {share([ok for p, ok in right if p.inferred])}")
    print(f"    not yet labelled    {len(judged) - len(right)}")


def report_coverage(readings: list[Reading], labels: dict[Key, str]) -> None:
    def is_covered(reading: Reading) -> bool:
        return any(labels.get(reading.key(p)) == "right" for p in reading.proposals)

    in_scope = [r for r in sampled(readings) if labels.get(r.key()) == "in_scope"]
    observed = [r for r in readings if r.is_observed]
    if in_scope:
        print(f"  coverage, in scope    {share(list(map(is_covered, in_scope)))}")
    print(f"  coverage, observed    {share(list(map(is_covered, observed)))}")


def unlabelled(readings: list[Reading], sample: list[Reading], labels: dict[Key, str]) -> None:
    for reading in readings:
        for proposal in reading.proposals:
            if reading.key(proposal) not in labels:
                print(*reading.key(proposal), proposal.text, reading.text, sep="\t")
    for reading in sample:
        if reading.key() not in labels:
            print(*reading.key(), "(sampled turn)", reading.text, sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the extraction rules.")
    parser.add_argument("data", type=Path, help="locomo5.json")
    parser.add_argument("--unlabelled", action="store_true", help="list what still needs a verdict")
    options = parser.parse_args()
    with LABELS.open(newline="") as file:
        labels = {(row["turn"], row["digest"]): row["verdict"] for row in csv.DictReader(file)}
    readings = [r for sample in json.loads(options.data.read_bytes()) for r in read(sample)]
    first = [r for r in readings if r.conversation in FIRST_SET]
    second = [r for r in readings if r.conversation not in FIRST_SET]
    chat = list(read_chat())
    if options.unlabelled:
        unlabelled(readings + chat, sampled(second), labels)
        return
    print("The rules have been corrected against every set, so new text will score lower.")
    print(f"First set, {len(first)} turns (model-labelled)")
    report_precision(first, labels)
    print(f"Second set, {len(second)} turns (model-labelled)")
    report_precision(second, labels)
    report_coverage(second, labels)
    print(f"Chat, {len(chat)} exchanges (model-written and model-labelled)")
    report_precision(chat, labels)
    report_coverage(chat, labels)


if __name__ == "__main__":
    main()
