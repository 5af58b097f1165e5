"""Accuracy and speed over HTTP on default settings, beside BM25 alone and mem0.

python -m benchmarks.recall DATA_FOLDER [--mem0-python PYTHON --mem0-postgres URL]
"""

import json
import signal
import subprocess
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean, median
from subprocess import PIPE
from typing import NamedTuple

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks import datasets, talking
from benchmarks.datasets import LOCOMO, UNASKED, Conversation, Question
from benchmarks.scale import report
from benchmarks.servers import on_sqlite
from benchmarks.service import ROOT, Client, Service
from memories.language.terms import terms

DEPTHS = (5, 10, 20)
QUESTIONS_A_TURN = 50
LIMIT = 20  # ours and mem0's, by default
WITH_MEM0 = (UNASKED, LOCOMO)
SMALL_TALK = ["lol", "ok thanks", "brb", "haha yeah", "oh nice", "hmm"]
OPENING = ["hey, how is your day going?", "Quite well, thanks! And yours?", "not bad at all"]


class Found(NamedTuple):
    seconds: float
    message_ids: list[str]  # best first
    tokens: int = 0


Asked = list[tuple[Conversation, Question]]
Ask = Callable[[Conversation, Question], Found]


@dataclass
class Trial:
    """How one system did."""

    asked: Asked
    found: list[Found] = field(default_factory=list)  # for each question, in order

    def recall_at(self, k: int, category: str = "") -> float:
        return mean(
            question.recall_at(k, found.message_ids)
            for (_, question), found in zip(self.asked, self.found, strict=True)
            if category in ("", question.category)
        )


def measure(options: Namespace) -> None:
    sets = datasets.read_all(options.data)
    messages = sum(len(talk.messages) for talk in sets[LOCOMO])
    with ExitStack() as stack:
        report.progress("writing")
        mem0 = stack.enter_context(mem0_process(options)) if options.mem0_python else None
        service = stack.enter_context(on_sqlite())
        service.serve()
        bot = talking.Reconnecting(service.url, service.key())
        stored, read = _write(bot, sets[LOCOMO])
        _write_the_rest(service, sets)
        report.progress("asking")
        for name, conversations in sets.items():
            theirs = {"mem0": mem0[1]} if mem0 and name in WITH_MEM0 else {}
            trials = in_turns({"Confidante": partial(_ask, bot), **theirs}, conversations)
            if name == UNASKED:
                _print_unasked(trials)
            else:
                _print_questions(name, trials | {"BM25 alone": bm25_alone(conversations)})
        sizes = [size for talk in sets[UNASKED] for size in _small_talk(bot, talk)]
    report.table("Small talk, within a sitting", ["Mean tokens of context"], [[mean(sizes)]])
    rates = [["Confidante, stored", messages / stored], ["Confidante, and read", messages / read]]
    rates += [["mem0", messages / mem0[0]]] if mem0 else []
    report.table("Writing LoCoMo", ["", "Messages a second"], rates)


def _write(bot: Client, conversations: list[Conversation]) -> tuple[float, float]:
    """The seconds until all can be found by their words, and until the encoder has read all."""
    warm_up = conversations[0].scope("warm-up")
    talking.send(bot, warm_up, [{"id": "1", "role": "user", "text": "Is this timed?"}])
    talking.settle(bot, warm_up)
    started = time.perf_counter()
    stored = sum(talking.send(bot, talk.scope(), talk.messages) for talk in conversations)
    for talk in conversations:
        talking.settle(bot, talk.scope())
    return stored, time.perf_counter() - started


def _write_the_rest(service: Service, sets: dict[str, list[Conversation]]) -> None:
    """And wait until everything has been read."""
    key = service.key()
    bot, operator = Client(service.url, key), Client(service.url, service.key("operator"))
    scopes = []
    for talk in (talk for name, some in sets.items() if name != LOCOMO for talk in some):
        if talk.is_room:
            sharing = {"guild": talk.scope()["guild"], "settings": {"community_memory": "room"}}
            operator.post("/settings", sharing)
        talking.send(bot, talk.scope(), talk.messages)
        scopes += [talk.scope() | {"user": user} for user in talk.members]
    with ThreadPoolExecutor(2) as clients:
        list(clients.map(lambda scope: talking.settle(Client(service.url, key), scope), scopes))


def _ask(bot: Client, conversation: Conversation, question: Question) -> Found:
    answer = talking.recall(bot, conversation.scope(), question.text)
    result = answer.json()
    cited = [one for item in result["items"] for one in item["message_ids"]]
    return Found(answer.seconds, cited, result["tokens"])


def _small_talk(bot: Client, conversation: Conversation) -> list[float]:
    scope, roles = conversation.scope(), ("user", "persona", "user")
    lines = [{"id": f"now{n}", "role": roles[n], "text": text} for n, text in enumerate(OPENING)]
    talking.send(bot, scope, lines)
    talking.settle(bot, scope)
    blocks = (talking.recall(bot, scope, text).json()["context"] for text in SMALL_TALK)
    return [len(block.encode()) / 3 for block in blocks]


@contextmanager
def mem0_process(options: Namespace) -> Iterator[tuple[float, Ask]]:
    """The seconds that it took to store LoCoMo, and a way to ask it."""
    command = [options.mem0_python, "-m", "benchmarks.mem0_trial"]
    command += [options.data.resolve(), options.mem0_postgres]
    with subprocess.Popen(command, cwd=ROOT, stdin=PIPE, stdout=PIPE, text=True) as process:
        answers = map(json.loads, process.stdout or ())

        def ask(conversation: Conversation, question: Question) -> Found:
            asked = json.dumps([conversation.name, question.text, LIMIT])
            print(asked, file=process.stdin, flush=True)
            return Found(*next(answers))

        yield next(answers), ask


def in_turns(systems: dict[str, Ask], conversations: list[Conversation]) -> dict[str, Trial]:
    """So that a machine whose speed drifts slows them alike."""
    asked = [(talk, question) for talk in conversations for question in talk.questions]
    trials = {name: Trial(asked) for name in systems}
    for first in range(0, len(asked), QUESTIONS_A_TURN):
        for name, ask in systems.items():
            trials[name].found += [ask(*one) for one in asked[first : first + QUESTIONS_A_TURN]]
    return trials


def bm25_alone(conversations: list[Conversation]) -> Trial:
    """A library's BM25 over the same stems, with no other signal."""
    indexes = {
        talk.name: BM25Okapi([terms(talk.with_speaker(message)) for message in talk.messages])
        for talk in conversations
    }

    def ask(talk: Conversation, question: Question) -> Found:
        best = np.argsort(-indexes[talk.name].get_scores(terms(question.text)), kind="stable")
        return Found(0, [talk.messages[at]["id"] for at in best[: max(DEPTHS)]])

    return in_turns({"": ask}, conversations)[""]


def _print_unasked(systems: dict[str, Trial]) -> None:
    each = systems.values()
    rows = [
        [f"In the block: {kind}", *(f"{one.recall_at(1000, kind):.0%}" for one in each)]
        for kind in ("preference", "cue")
    ]
    rows.append(["Median tokens", *(f"{median(f.tokens for f in t.found):.0f}" for t in each)])
    report.table(UNASKED, ["", *systems], rows)


def _print_questions(name: str, systems: dict[str, Trial]) -> None:
    each, asked = systems.values(), systems["Confidante"].asked
    rows = [[f"Recall@{k}", *(f"{one.recall_at(k):.3f}" for one in each)] for k in DEPTHS]
    for category in sorted({question.category for _, question in asked} - {""}):
        rows.append([f"{category}, @10", *(f"{t.recall_at(10, category):.3f}" for t in each)])
    seconds = [[found.seconds for found in trial.found] for trial in each]
    for label, figure in (("Median ms", report.median_ms), ("p95 ms", report.p95_ms)):
        rows.append([label, *(f"{figure(its):.1f}" if any(its) else "" for its in seconds)])
    report.table(f"{name}: {len(asked)} questions", ["", *systems], rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"holds {', '.join(datasets.FILES.values())}")
    parser.add_argument("--mem0-python", help="of an environment that has mem0")
    parser.add_argument("--mem0-postgres", help="the URL of a server that has pgvector")
    options = parser.parse_args()
    if bool(options.mem0_python) != bool(options.mem0_postgres):
        parser.error("give both --mem0-python and --mem0-postgres, or neither")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers stop too
    measure(options)


if __name__ == "__main__":
    main()
