"""Accuracy and speed over HTTP on default settings, beside BM25 alone and mem0.

python -m benchmarks.recall DATA_FOLDER [--mem0-python PYTHON --mem0-postgres URL]
"""

import json
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean, median
from subprocess import PIPE

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks import datasets, talking
from benchmarks.datasets import LOCOMO, Conversation, Question
from benchmarks.scale import report
from benchmarks.servers import on_sqlite
from benchmarks.service import ROOT, Client, Service
from memories.language.terms import terms

DEPTHS = (5, 10, 20)
QUESTIONS_A_TURN = 50
# A careless bot asks for more, sends in smaller batches, and connects anew for each request.
LIMIT, CARELESS_LIMIT, CARELESS_BATCH = 20, 40, 100
CARELESS_SHARE = 3  # it asks every third question

Asked = list[tuple[Conversation, Question]]
Ask = Callable[[Conversation, Question], tuple[float, list[str]]]


@dataclass
class Trial:
    """How one system did. The lists have an entry for each question, in order."""

    asked: Asked
    found: list[list[str]] = field(default_factory=list)  # message ids, best first
    seconds: list[float] = field(default_factory=list)
    written_a_second: float = 0.0

    def recall_at(self, k: int, category: str = "") -> float:
        return mean(
            question.recall_at(k, found)
            for (_, question), found in zip(self.asked, self.found, strict=True)
            if category in ("", question.category)
        )


Trials = dict[str, dict[str, Trial]]  # by data set, then by system


def measure(options: Namespace) -> Trials:
    sets = datasets.read_all(options.data)
    careless = questions_of(sets[LOCOMO])[::CARELESS_SHARE]
    messages = sum(len(talk.messages) for talk in sets[LOCOMO])
    with ExitStack() as stack:
        report.progress("writing")
        mem0 = stack.enter_context(mem0_process(options)) if options.mem0_python else None
        with _serving() as (service, key):
            careless_seconds = _write(talking.Reconnecting(service.url, key), sets, CARELESS_BATCH)
        service, key = stack.enter_context(_serving())
        seconds = _write(Client(service.url, key), sets, talking.BATCH)
        _write_the_rest(service, key, sets)

        report.progress("asking")
        trials = {}
        ours = partial(_ask, Client(service.url, key), {})
        for name, conversations in sets.items():
            theirs = {"mem0": partial(mem0[1], LIMIT)} if mem0 and name == LOCOMO else {}
            trials[name] = in_turns({"Confidante": ours, **theirs}, questions_of(conversations))
        ours = partial(_ask, talking.Reconnecting(service.url, key), {"limit": CARELESS_LIMIT})
        theirs = {"mem0": partial(mem0[1], CARELESS_LIMIT)} if mem0 else {}
        trials["careless"] = in_turns({"Confidante": ours, **theirs}, careless)
    for name, took in ((LOCOMO, seconds), ("careless", careless_seconds)):
        trials[name]["Confidante"].written_a_second = messages / took
        if mem0:
            trials[name]["mem0"].written_a_second = messages / mem0[0]
    for name, conversations in sets.items():
        trials[name]["BM25 alone"] = bm25_alone(conversations)
    return trials


def questions_of(conversations: list[Conversation]) -> Asked:
    return [(talk, question) for talk in conversations for question in talk.questions]


@contextmanager
def _serving() -> Iterator[tuple[Service, str]]:
    with on_sqlite() as service:
        service.serve()
        yield service, service.key()


def _write(bot: Client, sets: dict[str, list[Conversation]], batch: int) -> float:
    warm_up = sets[LOCOMO][0].scope("warm-up")
    talking.send(bot, warm_up, [{"id": "1", "role": "user", "text": "Is this timed?"}])
    talking.settle(bot, warm_up)
    return sum(talking.send(bot, talk.scope(), talk.messages, batch) for talk in sets[LOCOMO])


def _write_the_rest(service: Service, key: str, sets: dict[str, list[Conversation]]) -> None:
    """And wait until everything has been read."""
    bot, operator = Client(service.url, key), Client(service.url, service.key("operator"))
    scopes = []
    for name, talk in ((name, talk) for name, some in sets.items() for talk in some):
        if talk.is_room:
            sharing = {"guild": talk.scope()["guild"], "settings": {"community_memory": "room"}}
            operator.post("/settings", sharing)
        if name != LOCOMO:
            talking.send(bot, talk.scope(), talk.messages)
        scopes += [talk.scope() | {"user": user} for user in talk.members]
    with ThreadPoolExecutor(2) as clients:
        list(clients.map(lambda scope: talking.settle(Client(service.url, key), scope), scopes))


def _ask(
    bot: Client, options: dict[str, int], conversation: Conversation, question: Question
) -> tuple[float, list[str]]:
    answer = talking.recall(bot, conversation.scope(), question.text, **options)
    return answer.seconds, [one for item in answer.json()["items"] for one in item["message_ids"]]


@contextmanager
def mem0_process(options: Namespace) -> Iterator[tuple[float, Callable[..., tuple]]]:
    """The seconds that it took to store LoCoMo, and a way to ask it."""
    command = [options.mem0_python, "-m", "benchmarks.mem0_trial"]
    command += [options.data.resolve() / datasets.FILES[LOCOMO], options.mem0_postgres]
    with subprocess.Popen(command, cwd=ROOT, stdin=PIPE, stdout=PIPE, text=True) as process:
        answers = map(json.loads, process.stdout or ())

        def ask(limit: int, conversation: Conversation, question: Question) -> tuple:
            asked = json.dumps([conversation.name, question.text, limit])
            print(asked, file=process.stdin, flush=True)
            return tuple(next(answers))

        yield next(answers), ask


def in_turns(systems: dict[str, Ask], asked: Asked) -> dict[str, Trial]:
    """So that a machine whose speed drifts slows them alike."""
    trials = {name: Trial(asked) for name in systems}
    for first in range(0, len(asked), QUESTIONS_A_TURN):
        for name, ask in systems.items():
            for conversation, question in asked[first : first + QUESTIONS_A_TURN]:
                seconds, found = ask(conversation, question)
                trials[name].seconds.append(seconds)
                trials[name].found.append(found)
    return trials


def bm25_alone(conversations: list[Conversation]) -> Trial:
    """A library's BM25 over the same stems, with no other signal."""
    trial = Trial(questions_of(conversations))
    for conversation in conversations:
        index = BM25Okapi([terms(conversation.with_speaker(m)) for m in conversation.messages])
        for question in conversation.questions:
            best = np.argsort(-index.get_scores(terms(question.text)), kind="stable")
            trial.found.append([conversation.messages[at]["id"] for at in best[: max(DEPTHS)]])
    return trial


def print_tables(trials: Trials) -> None:
    for name, systems in trials.items():
        each, asked = systems.values(), systems["Confidante"].asked
        rows = [[f"Recall@{k}", *(f"{one.recall_at(k):.3f}" for one in each)] for k in DEPTHS]
        for category in sorted({question.category for _, question in asked} - {""}):
            rows.append([f"{category}, @10", *(f"{t.recall_at(10, category):.3f}" for t in each)])
        for label, figure in (("Median ms", report.median_ms), ("p95 ms", report.p95_ms)):
            rows.append([label, *(f"{figure(t.seconds):.1f}" if t.seconds else "" for t in each)])
        rates = [f"{one.written_a_second:.0f}" if one.written_a_second else "" for one in each]
        rows += [["Messages made recallable a second", *rates]] * any(rates)
        report.table(f"{name}: {len(asked)} questions", ["", *systems], rows)


def ratios(systems: dict[str, Trial]) -> tuple[float, float]:
    """How many times as fast as mem0 a recall is, and writing."""
    ours, theirs = systems["Confidante"], systems["mem0"]
    recalling = median(theirs.seconds) / median(ours.seconds)
    return recalling, ours.written_a_second / theirs.written_a_second


def read_arguments(parser: ArgumentParser) -> Namespace:
    parser.add_argument("data", type=Path, help=f"holds {', '.join(datasets.FILES.values())}")
    parser.add_argument("--mem0-python", help="of an environment that has mem0")
    parser.add_argument("--mem0-postgres", help="the URL of a server that has pgvector")
    options = parser.parse_args()
    if bool(options.mem0_python) != bool(options.mem0_postgres):
        parser.error("give both --mem0-python and --mem0-postgres, or neither")
    return options


if __name__ == "__main__":
    print_tables(measure(read_arguments(ArgumentParser(description=__doc__))))
