"""Recall quality in this process, and the weights that would suit the data best.

python -m benchmarks.tuning DATA_FOLDER WORK_FOLDER [--fit]

The first run stores the conversations in the work folder, and later ones take seconds. `--fit` also
scores each fifth of the conversations by weights that were fitted to the others.
"""

import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import django
import numpy as np
from numpy.typing import NDArray

from benchmarks import datasets
from benchmarks.datasets import Conversation, Question

FOLDS = 5
CANDIDATES = 200
SHARPNESS = 10  # of the softmax over scores


class Case(NamedTuple):
    data_set: str
    fold: int
    question: Question
    recall: float
    is_encoded: bool
    signals: NDArray[np.float32]  # of the best candidates
    cited: NDArray[np.bool_]


def store(conversation: Conversation) -> None:
    from governance import conversation as talk
    from governance.access import actors
    from governance.operations import processing
    from memories import scope
    from memories.batching import batched
    from memories.inputs import IncomingMessage, RoomMessage, RoomTalkRef, ScopeRef

    where = scope.resolve(ScopeRef(**conversation.scope()))
    where.guild.settings = {"community_memory": "room"} if conversation.is_room else {}
    where.guild.save()
    for some in batched(conversation.messages):
        if conversation.is_room:
            room = RoomTalkRef(**conversation.scope())
            talk.record_room(actors.system(), room, [RoomMessage(**one) for one in some])
        else:
            talk.record(actors.system(), where, [IncomingMessage(**one) for one in some])
    for user in conversation.members:
        member = scope.member_for(scope.guild_for(where.guild.key), user)
        processing.process(actors.system(), member, patience=3600)


def ask(data_set: str, number: int, conversation: Conversation) -> Iterator[Case]:
    from memories import scope
    from memories.inputs import ScopeRef
    from memories.models import Memory
    from memories.recall import ranking, service

    where = scope.resolve(ScopeRef(**conversation.scope()))
    seen: list[Any] = []
    stored = Memory.objects.filter(guild=where.guild).values_list("pk", "message__external_id")
    message_of = {pk.hex: external_id for pk, external_id in stored}
    position = {message["id"]: at for at, message in enumerate(conversation.messages)}

    def rank(view: Any, query: Any, rank: Any = ranking.rank) -> Any:
        seen[:] = [query, rank(view, query)]
        return seen[1]

    for question in conversation.questions:
        with mock.patch.object(ranking, "rank", rank):
            items = service.recall(where, question.text, record=False).items
        query, ranked = seen
        rows = ranked.sessions.rows[ranked.sessions.is_episode]
        best = np.argsort(-ranked.relevance[rows])[:CANDIDATES]
        nothing = np.zeros(len(ranked.sessions))
        signals = [ranked.signals.get(name, nothing)[best] for name in ranking.WEIGHTS]
        ids = [message_of[one] for one in ranked.sessions.index.ids[rows[best]]]
        part = FOLDS * min(map(position.__getitem__, question.cited)) // len(position)
        yield Case(
            data_set,
            part if conversation.is_room else number % FOLDS,
            question,
            question.recall_at(10, (one for item in items for one in item.message_ids)),
            "meaning" in vars(query),
            np.array(signals, np.float32).T,
            np.array([one in question.cited for one in ids]),
        )


def fit(cases: list[Case], start: NDArray[Any]) -> NDArray[Any]:
    """A listwise softmax, by Newton's method. Each data set counts the same."""
    signals = SHARPNESS * np.array([case.signals for case in cases])
    sets = [case.data_set for case in cases]
    worth = np.array([1 / sets.count(case.data_set) / len(case.question.cited) for case in cases])
    wanted = np.array([case.cited for case in cases]) * worth[:, np.newaxis]
    flat, mass = signals.reshape(-1, len(start)), wanted.sum(axis=1, keepdims=True)
    weights, held = start.copy(), 0.5 * np.eye(len(start))  # so that a rare signal keeps its own
    for _ in range(5):
        scores = signals @ weights.astype(np.float32)
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        expected, shares = (chances[:, np.newaxis] @ signals)[:, 0], (chances * mass).ravel()
        slope = (shares - wanted.ravel()) @ flat + held @ (weights - start)
        curve = (flat.T * shares) @ flat - (expected * mass).T @ expected + held
        weights -= np.linalg.solve(curve, slope)
    return weights


def recall_by(weights: NDArray[Any], case: Case) -> float:
    return case.cited[np.argsort(-case.signals @ weights)[:10]].sum() / len(case.question.cited)


def show(label: str, cases: list[Case], figures: list[Any]) -> None:
    groups = {name: [case.data_set == name for case in cases] for name in datasets.FILES}
    groups["multi-hop"] = [case.question.category == "multi-hop" for case in cases]
    means = (f"{name} {np.mean(figures, where=among):.3f}" for name, among in groups.items())
    print(f"{label:<24}", *means, sep="  ")


def show_fit(cases: list[Case]) -> None:
    from memories.recall.ranking import WEIGHTS

    now = np.array(list(WEIGHTS.values()))
    show("By the signals alone", cases, [recall_by(now, case) for case in cases])
    held_out = [fit([case for case in cases if case.fold != fold], now) for fold in range(FOLDS)]
    show("Fitted to the others", cases, [recall_by(held_out[case.fold], case) for case in cases])
    best = fit(cases, now)
    show("Fitted to all", cases, [recall_by(best, case) for case in cases])
    print(dict(zip(WEIGHTS, best.round(2).tolist(), strict=True)))


def load(data: Path, work: Path) -> dict[str, list[Conversation]]:
    os.environ.update(DJANGO_SETTINGS_MODULE="console.settings", DATA_DIR=str(work.resolve()))
    os.environ.update(DATABASE_URL="", CELERY_BROKER_URL="", EXTRACTION_MODEL="")
    django.setup()
    from django.core.management import call_command

    sets, stored = datasets.read_all(data), work / "stored"
    if not stored.exists():
        call_command("migrate", verbosity=0)
        for conversation in (one for some in sets.values() for one in some):
            store(conversation)
        stored.touch()
    return sets


def ask_all(sets: dict[str, list[Conversation]]) -> list[Case]:
    talks = [(name, *numbered) for name, some in sets.items() for numbered in enumerate(some)]
    cases = [case for talk in talks for case in ask(*talk)]
    show("Recall@10", cases, [case.recall for case in cases])
    show("Share of queries encoded", cases, [case.is_encoded for case in cases])
    return cases


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    cases = ask_all(load(options.data, options.work))
    if options.fit:
        show_fit(cases)


if __name__ == "__main__":
    main()
