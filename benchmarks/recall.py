"""Accuracy and speed on LoCoMo, over HTTP on default settings, beside BM25 alone and mem0.

python -m benchmarks.recall locomo.json [--mem0-python PYTHON --mem0-postgres URL]
"""

import json
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean, median, quantiles

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks import locomo, talking
from benchmarks.locomo import Conversation, Question, Trial
from benchmarks.service import ROOT, Client, Service
from memories.language.terms import terms

DEPTHS = (5, 10, 20)


def confidante(conversations: list[Conversation]) -> tuple[Trial, float]:
    """Also gives the seconds until facts had been extracted from every message."""
    trial = Trial()
    with tempfile.TemporaryDirectory() as folder, Service(folder) as service:
        service.serve()
        bot = Client(service.url, service.key())
        warm_up = conversations[0].scope("warm-up")
        talking.send(bot, warm_up, [{"id": "1", "role": "user", "text": "Loading is not timed."}])
        talking.settle(bot, warm_up)

        started = time.perf_counter()
        for conversation in conversations:
            trial.write_seconds += talking.send(bot, conversation.scope(), conversation.messages)
        for conversation in conversations:
            talking.settle(bot, conversation.scope())
        until_extracted = time.perf_counter() - started

        for conversation in conversations:
            for question in conversation.questions:
                answer = talking.recall(bot, conversation.scope(), question.text)
                trial.recall_seconds.append(answer.seconds)
                items = answer.json()["items"]
                trial.found.append([one for item in items for one in item["message_ids"]])
    return trial, until_extracted


def bm25_alone(conversations: list[Conversation]) -> Trial:
    """A library's BM25 over the same stems, with no other signal."""
    trial = Trial()
    for conversation in conversations:
        index = BM25Okapi([terms(conversation.with_speaker(m)) for m in conversation.messages])
        for question in conversation.questions:
            best = np.argsort(-index.get_scores(terms(question.text)), kind="stable")
            trial.found.append([conversation.messages[at]["id"] for at in best[: max(DEPTHS)]])
    return trial


def mem0(data: Path, python: str, postgres: str) -> Trial:
    command = [python, "-m", "benchmarks.mem0_trial", str(data.resolve()), postgres]
    printed = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    return Trial(**json.loads(printed.splitlines()[-1]))


def print_accuracy(trials: dict[str, Trial], questions: list[Question]) -> None:
    def row(label: str, k: int, category: str = "") -> None:
        shares = [
            mean(
                question.recall_at(k, found)
                for question, found in zip(questions, trial.found, strict=True)
                if category in ("", question.category)
            )
            for trial in trials.values()
        ]
        print(f"| {label} | {' | '.join(f'{share:.3f}' for share in shares)} |")

    print(f"| {len(questions)} questions | {' | '.join(trials)} |")
    for k in DEPTHS:
        row(f"recall@{k}", k)
    for category in locomo.CATEGORIES.values():
        if count := sum(question.category == category for question in questions):
            row(f"{category} ({count}), @10", 10, category)


def print_speed(name: str, trial: Trial, messages: int) -> None:
    times = [1000 * seconds for seconds in trial.recall_seconds]
    print(
        f"{name}: recall median {median(times):.1f} ms, p95 {quantiles(times, n=20)[-1]:.1f} ms; "
        f"{messages / trial.write_seconds:.0f} messages made recallable a second"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mem0-python", help="of an environment that has mem0")
    parser.add_argument("--mem0-postgres", help="the URL of a server that has pgvector")
    options = parser.parse_args()
    if bool(options.mem0_python) != bool(options.mem0_postgres):
        parser.error("give both --mem0-python and --mem0-postgres, or neither")

    conversations = locomo.read(options.data)
    messages = sum(len(conversation.messages) for conversation in conversations)
    ours, until_extracted = confidante(conversations)
    trials = {"Confidante": ours, "BM25 alone": bm25_alone(conversations)}
    if options.mem0_python:
        trials["mem0"] = mem0(options.data, options.mem0_python, options.mem0_postgres)

    print_accuracy(trials, [one for talk in conversations for one in talk.questions])
    print_speed("Confidante", ours, messages)
    print(f"Confidante: {messages / until_extracted:.0f} a second with extraction by rules done")
    if theirs := trials.get("mem0"):
        print_speed("mem0", theirs, messages)
        faster = median(theirs.recall_seconds) / median(ours.recall_seconds)
        print(f"Recall is {faster:.1f} times as fast as mem0's")
        print(f"Writing is {theirs.write_seconds / ours.write_seconds:.0f} times as fast")


if __name__ == "__main__":
    main()
