"""Accuracy and speed on LoCoMo, over HTTP on default settings, beside BM25 alone and mem0.

python -m benchmarks.recall locomo.json [--mem0-python PYTHON --mem0-postgres URL]
"""

import json
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median, quantiles
from subprocess import PIPE

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks import locomo, talking
from benchmarks.locomo import Conversation, Question, Trial
from benchmarks.service import ROOT, Client, Service
from memories.language.terms import terms

DEPTHS = (5, 10, 20)
QUESTIONS_A_TURN = 50


class Confidante:
    def __init__(self, service: Service, conversations: list[Conversation]) -> None:
        service.serve()
        self.trial, self.bot = Trial(), Client(service.url, service.key())
        warm_up = conversations[0].scope("warm-up")
        talking.send(self.bot, warm_up, [{"id": "1", "role": "user", "text": "Is this timed?"}])
        talking.settle(self.bot, warm_up)

        started = time.perf_counter()
        for talk in conversations:
            self.trial.write_seconds += talking.send(self.bot, talk.scope(), talk.messages)
        for talk in conversations:
            talking.settle(self.bot, talk.scope())
        self.seconds_until_extracted = time.perf_counter() - started

    def ask(self, conversation: Conversation, question: Question) -> None:
        answer = talking.recall(self.bot, conversation.scope(), question.text)
        self.trial.recall_seconds.append(answer.seconds)
        items = answer.json()["items"]
        self.trial.found.append([one for item in items for one in item["message_ids"]])


class Mem0:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        assert process.stdout
        self.questions, self.answers = process.stdin, map(json.loads, process.stdout)
        self.trial = Trial(write_seconds=next(self.answers))

    def ask(self, conversation: Conversation, question: Question) -> None:
        print(json.dumps([conversation.name, question.text]), file=self.questions, flush=True)
        seconds, found = next(self.answers)
        self.trial.recall_seconds.append(seconds)
        self.trial.found.append(found)


def ask_in_turns(systems: list[Confidante | Mem0], conversations: list[Conversation]) -> None:
    """So that a machine whose speed drifts slows them alike."""
    asked = [(talk, question) for talk in conversations for question in talk.questions]
    for first in range(0, len(asked), QUESTIONS_A_TURN):
        for system in systems:
            for conversation, question in asked[first : first + QUESTIONS_A_TURN]:
                system.ask(conversation, question)


def bm25_alone(conversations: list[Conversation]) -> Trial:
    """A library's BM25 over the same stems, with no other signal."""
    trial = Trial()
    for conversation in conversations:
        index = BM25Okapi([terms(conversation.with_speaker(m)) for m in conversation.messages])
        for question in conversation.questions:
            best = np.argsort(-index.get_scores(terms(question.text)), kind="stable")
            trial.found.append([conversation.messages[at]["id"] for at in best[: max(DEPTHS)]])
    return trial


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
    with ExitStack() as stack:
        systems: dict[str, Confidante | Mem0] = {}
        if options.mem0_python:
            command = [options.mem0_python, "-m", "benchmarks.mem0_trial"]
            command += [options.data.resolve(), options.mem0_postgres]
            process = subprocess.Popen(command, cwd=ROOT, stdin=PIPE, stdout=PIPE, text=True)
            systems["mem0"] = Mem0(stack.enter_context(process))
        service = stack.enter_context(Service(stack.enter_context(tempfile.TemporaryDirectory())))
        confidante = systems["Confidante"] = Confidante(service, conversations)
        ask_in_turns(list(systems.values()), conversations)
    trials = {name: system.trial for name, system in systems.items()}
    trials["BM25 alone"] = bm25_alone(conversations)
    ours, until_extracted = confidante.trial, confidante.seconds_until_extracted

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
