"""LoCoMo conversations (Maharana et al. 2024, CC BY-NC 4.0) as messages and questions."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
SECONDS_A_TURN = 30


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    cited: frozenset[str]

    def recall_at(self, k: int, message_ids: Iterable[str]) -> float:
        first = list(dict.fromkeys(message_ids))[:k]
        return len(self.cited.intersection(first)) / len(self.cited)


@dataclass(frozen=True)
class Conversation:
    """One member in one DM: the first speaker is the user, the second the persona."""

    name: str
    user_name: str
    persona_name: str
    messages: list[dict[str, str]]
    questions: list[Question]

    def scope(self, user: str = "") -> dict[str, Any]:
        return {
            "guild": "locomo",
            "user": user or self.name,
            "user_name": self.user_name,
            "persona": self.name,
            "persona_name": self.persona_name,
            "room": {"id": user or self.name, "kind": "dm"},
        }

    def with_speaker(self, message: dict[str, str]) -> str:
        speaker = self.user_name if message["role"] == "user" else self.persona_name
        return f"{speaker}: {message['text']}"


@dataclass
class Trial:
    """How one system did. The lists have an entry for each question, in order."""

    found: list[list[str]] = field(default_factory=list)  # message ids, best first
    recall_seconds: list[float] = field(default_factory=list)
    write_seconds: float = 0.0


def read(path: Path) -> list[Conversation]:
    conversations = []
    for sample in json.loads(path.read_bytes()):
        talk = sample["conversation"]
        messages = list(_messages(talk))
        ids = {message["id"] for message in messages}
        questions = [
            Question(qa["question"], CATEGORIES[qa["category"]], cited)
            for qa in sample["qa"]
            if qa["category"] in CATEGORIES and (cited := _cited(qa["evidence"]) & ids)
        ]
        conversations.append(
            Conversation(
                sample["sample_id"], talk["speaker_a"], talk["speaker_b"], messages, questions
            )
        )
    return conversations


def _cited(evidence: list[str]) -> frozenset[str]:
    """Some entries name several turns."""
    return frozenset(re.findall(r"D\d+:\d+", " ".join(evidence)))


def _messages(talk: dict[str, Any]) -> Iterator[dict[str, str]]:
    for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        written = talk[f"{session}_date_time"]
        start = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for position, turn in enumerate(talk[session]):
            caption = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            yield {
                "id": turn["dia_id"],
                "role": "user" if turn["speaker"] == talk["speaker_a"] else "persona",
                "text": turn["text"] + caption,
                "sent_at": (start + timedelta(seconds=SECONDS_A_TURN * position)).isoformat(),
            }
