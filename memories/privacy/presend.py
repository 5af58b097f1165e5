"""The check before sending: does a draft give away what this room may not hear?

Recall gives a room nothing that it may not hear, so a draft can leak only what reached the model
some other way. What it is held against therefore depends on what is known of the prompt: `Rule`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import TextChoices
from django.utils import timezone

from memories.analysis import Analysis, Sentence, analyse
from memories.backends.encoder import Vectors
from memories.language import payloads
from memories.language.sensitivity import sensitive_phrases
from memories.models import Incident
from memories.privacy import leaks, window
from memories.privacy.exposure import Audience
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.guarded import Guard, Guarded, Suspect
from memories.privacy.outdated import Outdated
from memories.scope import Scope
from memories.vocabulary import Kind, Privacy, Role

Reason = Incident.Reason

LEFT_OUT = "[left out]"
LONG_AGO = datetime.min.replace(tzinfo=UTC)  # said here, but not since any correction
JUST_SAID = 3  # messages, which may be too new to have vectors


class Rule(TextChoices):
    ALWAYS = "always", "Always checked"
    IN_PROMPT = "in_prompt", "Checked because the prompt holds it"
    NO_PROMPT = "no_prompt", "Checked because no prompt was given"


@dataclass(frozen=True)
class Finding:
    reason: str
    memory_id: UUID | None = None
    rule: Rule = Rule.ALWAYS
    is_anothers: bool = False  # the memory is another member's


@dataclass
class Heard:
    """What the member has lately said in the room. Most drafts have no suspect, and need none."""

    text: str

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_in(self.text)

    @cached_property
    def phrases(self) -> set[str]:
        return sensitive_phrases(self.text)


class Check:
    def __init__(self, scope: Scope, *, now: datetime | None = None) -> None:
        self.now = now or timezone.now()
        self.names = [scope.member_name, scope.persona.name]
        self.refresh(scope)
        lately = window.read(scope.member.pk, self.audience, self.now)
        self._set_said([(one.text, one.sent_at) for one in lately if one.role == Role.USER])
        self._encoded: dict[str, Analysis] = {}
        self.forget_prompt()

    def refresh(self, scope: Scope) -> None:
        """Guard what is withheld by now, as a stream must between its sentences."""
        self.scope, self.audience = scope, Audience.of(scope)
        self.guarded = Guarded(scope, self.audience, self.now)

    def hear(self, text: str, at: datetime) -> None:
        """What the member has just said in this room may be said back to them."""
        self._set_said([*self._said, (text, at)][-max(1, self.audience.policy.window_messages) :])

    @property
    def last_said(self) -> str:
        return self._said[-1][0] if self._said else ""

    def forget_prompt(self) -> None:
        self._knows_prompt = False
        self._in_prompt: dict[UUID, Suspect] = {}
        self.withheld: list[UUID] = []  # those of them that are not merely outdated
        self._passages: set[str] = set()

    def read_prompt(self, prompt: Any, members_lines: Sequence[str] = ()) -> None:
        """Find what is withheld or outdated in a string or any JSON.

        `members_lines` count as said in this room, unless they are messages from elsewhere.
        """
        self._knows_prompt = True
        if self.guarded:
            found = self._search(members_lines, are_members=True)
            said_here = "\n".join(line for line in members_lines if line not in found)
            self._set_said([(said_here, LONG_AGO), *self._said])
            self._search(payloads.texts_in(prompt), are_members=False)

    def cleaned(self, prompt: Any) -> Any:
        """The prompt without the passages that were found, or the model's answers to them."""
        if not isinstance(prompt, list):
            return payloads.rewritten(prompt, self._without_passages)
        messages, answers_one = [], False
        for message in prompt:
            clean = payloads.rewritten(message, self._without_passages)
            if message.get("role") == "user":
                answers_one = clean != message
            elif message.get("role") == "assistant" and answers_one and clean.get("content"):
                clean["content"] = LEFT_OUT
            messages.append(clean)
        return messages

    def analyse(self, draft: str) -> Analysis:
        """With vectors only if they will be read. Call it outside locks."""
        draft = payloads.without_binary(draft)
        needs_meaning = self.withheld or (self.guarded and not self._knows_prompt)
        return self._encode([draft])[0] if needs_meaning else Analysis(draft)

    def findings(self, draft: Analysis, *, at: datetime | None = None) -> list[Finding]:
        """By its words and, if it has vectors and its words pass, by its meaning."""
        found = [Finding(Reason.CREDENTIAL)] if draft.credentials else []
        if self.guarded:
            named = self.guarded.named_in(draft.text)
            found += self._by_words(draft, named, at or self.now)
            found = found or list(self._by_meaning(draft, named))
        return list(dict.fromkeys(found))

    def _set_said(self, said: list[tuple[str, datetime]]) -> None:
        self._said, self._heard = said, Heard(" ".join(text for text, _ in said))

    def _by_words(self, draft: Analysis, named: dict[int, str], at: datetime) -> Iterator[Finding]:
        wanted = Guard.ALWAYS if self._knows_prompt else Guard.PRIVATE
        nearest = self.guarded.sharing_words(draft.sentences, named, wanted | Guard.OUTDATED)
        outdated = {}
        pointed = leaks.are_pointed(draft, self.names[0])
        for sentence, suspects, is_pointed in zip(draft.sentences, nearest, pointed, strict=True):
            for phrase in leaks.pointed_phrases(sentence, is_pointed):
                suspects += self.guarded.mentioning(phrase)
            for one in [*suspects, *self._in_prompt.values()]:
                if one.guard & Guard.OUTDATED:
                    outdated[one.memory.pk] = one
                is_guarded = one.memory.pk in self.withheld or one.guard & wanted
                if is_guarded and self._gives_away(sentence, one, named, is_pointed):
                    yield self._finding(Reason.WITHHELD, one)
        fresh_for = timedelta(minutes=self.audience.policy.window_minutes)
        for pk, one in outdated.items():
            pointing = None if pk in self._in_prompt else leaks.POINTING | stems_in(self.names[0])
            old = Outdated(one.memory, self.names)
            if old.is_repeated_in(draft, pointing, self._said, at, fresh_for):
                yield self._finding(Reason.CORRECTED, one)

    def _gives_away(
        self, sentence: Sentence, suspect: Suspect, named: dict[int, str], is_pointed: bool
    ) -> bool:
        is_strict = suspect.memory.pk in self.withheld
        if suspect.is_anothers:
            pointing = leaks.THEY | stems_in(named.get(suspect.memory.member_id, ""))
            is_pointed = bool(pointing & sentence.stems)
        ways = leaks.by_words(
            sentence, suspect, self._visible(named), is_pointed=is_pointed, is_strict=is_strict
        )
        return any(not self._is_in_the_open(told, suspect, named) for told in ways)

    def _by_meaning(self, draft: Analysis, named: dict[int, str]) -> Iterator[Finding]:
        is_strict = self._knows_prompt
        for at, sentence in enumerate(draft.encoded):
            about = [pk for pk, name in named.items() if stems_in(name) & sentence.stems]
            among = self.withheld if is_strict else None
            suspects, count = self.guarded.near_in_meaning(sentence, about, among)
            for one in suspects:
                vectors = self._vectors_of(one, is_strict)
                scores = leaks.scores(draft, at, vectors, is_named=one.memory.member_id in about)
                if len(scores) and scores.max() >= leaks.least_score(count, is_strict=is_strict):
                    if not self._was_told_here(sentence, one, vectors[scores.argmax()]):
                        yield self._finding(Reason.WITHHELD, one, by_meaning=True)
                    break

    def _search(self, texts: Iterable[str], *, are_members: bool) -> set[str]:
        """Notes the memories and passages. Gives the texts that hold something withheld."""
        read, holding = [Analysis(text) for text in dict.fromkeys(texts)], set()
        named = self.guarded.named_in("\n".join(one.text for one in read))
        sentences = [one for text in read for one in text.sentences]
        wanted = Guard.FROM_ELSEWHERE | Guard.OUTDATED
        nearest = iter(self.guarded.sharing_words(sentences, named, wanted, least=2))
        for text in read:
            near = {one.memory.pk: one for _ in text.sentences for one in next(nearest)}
            for pk, one in near.items():
                is_outdated = one.guard & Guard.OUTDATED
                passages = Outdated(one.memory, self.names).stated_in(text) if is_outdated else []
                is_theirs = are_members and one.memory.kind != Kind.EPISODE
                if one.guard & Guard.FROM_ELSEWHERE and not is_theirs:
                    owner = (
                        named.get(one.memory.member_id, "") if one.is_anothers else self.names[0]
                    )
                    shown = leaks.in_prompt(text, one, owner, self._visible(named))
                    told = [s for s, its in shown if not self._is_in_the_open(its, one, named)]
                    if told:
                        passages += told
                        self.withheld += [pk] * (pk not in self.withheld)
                        holding.add(text.text)
                if passages:
                    self._in_prompt[pk] = one
                    self._passages |= {passage.text for passage in passages}
        return holding

    def _without_passages(self, text: str) -> str:
        for one in reversed(Analysis(text).sentences if self._passages else []):
            if one.text in self._passages:
                text = text[: one.start] + LEFT_OUT + text[one.end :]
        return text

    def _finding(self, reason: str, suspect: Suspect, *, by_meaning: bool = False) -> Finding:
        is_always = not by_meaning and (suspect.guard & Guard.ALWAYS or reason == Reason.CORRECTED)
        rule = Rule.ALWAYS if is_always else Rule.NO_PROMPT
        rule = Rule.IN_PROMPT if suspect.memory.pk in self._in_prompt else rule
        return Finding(reason, suspect.memory.pk, rule, suspect.is_anothers)

    def _visible(self, named: dict[int, str]) -> frozenset[str]:
        return stems_in(" ".join([*self.names, *named.values()])) | self._heard.phrases

    def _is_in_the_open(
        self, told: frozenset[str], suspect: Suspect, named: dict[int, str]
    ) -> bool:
        """Whether these words have been said where this room may hear them."""
        if suspect.memory.privacy == Privacy.SECRET:
            return False
        if told <= self._heard.stems:
            return True
        owner = suspect.memory.member_id if suspect.is_anothers else self.scope.member.pk
        return self.guarded.is_in_the_open(told, owner, named.get(owner, ""))

    def _was_told_here(self, sentence: Sentence, suspect: Suspect, secret: Vectors) -> bool:
        if suspect.memory.privacy == Privacy.SECRET:
            return False
        fingerprint = Fingerprint.of(suspect.memory.body, suspect.memory.value)
        if fingerprint.is_stated_in(self._heard.stems):
            return True
        lately = [text for text, at in self._said[-JUST_SAID:] if at != LONG_AGO]
        heard = self._encode(lately + self.guarded.said_openly(sentence, suspect.memory.member_id))
        return any(leaks.accounts_for(one, sentence, secret) for one in heard)

    def _vectors_of(self, suspect: Suspect, is_strict: bool) -> Vectors:
        """The encoder's. What is in the prompt is worth reading a sentence at a time."""
        if suspect.vector is not None and not is_strict:
            return suspect.vector[np.newaxis]
        [read] = self._encode([suspect.memory.body])
        return read.vectors if read.vector is None else np.vstack([read.vectors, read.vector])

    def _encode(self, texts: list[str]) -> list[Analysis]:
        new = [text for text in texts if text not in self._encoded]
        self._encoded |= zip(new, analyse(new, self._encoded.values()), strict=True)
        return [self._encoded[text] for text in texts]
