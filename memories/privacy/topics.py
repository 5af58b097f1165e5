"""Sensitive topics, told by meaning: those that any guild has, and a guild's own."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from cachetools import TTLCache, cached
from django.db.models import QuerySet
from numpy.typing import NDArray

from memories import sql
from memories.analysis import Analysis
from memories.backends import encoder
from memories.backends.encoder import Vectors
from memories.backends.heads import Floats, Head
from memories.models import Guild, SensitiveTopic

HEAD = Head(Path(__file__).with_name("sensitive.txt"))
LEAST_PROBABILITY = 0.5
LEAST_LIKENESS = 0.42  # to a guild's examples; about one ordinary sentence in 1,000 comes as near
GUILDS_OWN = "guild"

CONCERNS = Head(Path(__file__).with_name("concerns.txt"))
LEAST_CONCERN = 0.6
# The ready-made topics: each one's name, and examples to show.
PRESETS = {
    "self_harm": ("Self-harm", ["I want to end my life", "I have been hurting myself"]),
    "minor": ("Says they are a minor", ["I am 14 years old", "I'm still a minor"]),
}


def topics_of(said: Analysis, own: Sequence[SensitiveTopic]) -> list[str]:
    """For each encoded sentence its topic, as `sensitivity.sensitive_topic` names them, or ""."""
    topics = built_in(said)
    for topic in own if topics else ():
        for row in np.flatnonzero(falls_under(said, topic)):
            if topics[row] in ("", "allergy"):
                topics[row] = GUILDS_OWN
    return topics


def built_in(said: Analysis) -> list[str]:
    chances = dict(said.chances(HEAD))
    is_sensitive = 1 - chances.pop("ordinary") >= LEAST_PROBABILITY
    labels, likeliest = list(chances), np.argmax(list(chances.values()), axis=0)
    return [labels[at] if is_it else "" for at, is_it in zip(likeliest, is_sensitive, strict=True)]


def own_topics(guild: Guild) -> list[SensitiveTopic]:
    return _topics_of_guild(guild.pk)


@sql.compiled
def _topics_of_guild(guild_id: int) -> QuerySet[SensitiveTopic]:
    own = SensitiveTopic.objects.filter(guild=guild_id)
    return own.surviving().select_related("text").order_by("pk")


def falls_under(said: Analysis, topic: SensitiveTopic) -> NDArray[np.bool_]:
    """For each encoded sentence."""
    if topic.preset:
        return under_preset(said, topic.preset)
    return likeness(said.vectors, topic) >= LEAST_LIKENESS


def under_preset(said: Analysis, preset: str) -> NDArray[np.bool_]:
    """By likeness alone, "I'm 14" could not be told from "I'm 34"."""
    return said.chances(CONCERNS)[preset] >= LEAST_CONCERN


def likeness(vectors: Vectors, topic: SensitiveTopic) -> Floats:
    """Each one's cosine with the nearest of the topic's examples, or with their mean."""
    return np.max(vectors @ _examples_of(topic).T, axis=-1)


@cached(TTLCache(500, 600), key=lambda topic: topic.text.salt, lock=threading.Lock())
def _examples_of(topic: SensitiveTopic) -> Vectors:
    examples = encoder.encode(topic.examples)
    return np.vstack([examples, encoder.normalised(examples.mean(axis=0))])
