import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connection

from memories import sql
from memories.models import Memory, Message
from memories.models.memory import Traits
from memories.sql import statements


def said_since(member_id, ids, since):
    said = Message.objects.filter(member=member_id, external_id__in=ids, sent_at__gte=since)
    return said.select_related("text", "episode").order_by("pk")


def test_a_compiled_queryset_gives_what_the_queryset_does_in_any_thread(bot):
    for user in ("sam", "kit"):
        bot.but(user=user).send(*({"id": f"%{n}'", "text": f"{user} saw {n}"} for n in range(20)))
    compiled, every = sql.compiled(said_since), list(Message.objects.order_by("pk"))
    asked = [
        (one.member_id, [f"%{n}'" for n in range(count)], one.sent_at)
        for one in (every[0], every[2], every[21])
        for count in (0, 1, 3, 300)
    ]

    def in_a_thread(arguments):
        try:
            return [(one.pk, one.text.body, one.episode.pk) for one in compiled(*arguments)]
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(in_a_thread, asked))
    assert found == [[(m.pk, m.text.body, m.episode.pk) for m in said_since(*a)] for a in asked]
    assert [len(some) for some in found[:8]] == [0, 1, 3, 20, 0, 0, 1, 18]


@pytest.mark.parametrize(
    "build",
    [
        lambda member_id: Memory.objects.filter(member=member_id + 1),
        lambda member_id: Memory.objects.outside_erasures().filter(member=member_id),
    ],
    ids=["changes its argument", "asks the database"],
)
def test_a_queryset_that_would_be_wrong_the_next_time_is_not_compiled(database, build):
    with pytest.raises(TypeError):
        sql.compiled(build)(1)


def test_new_makes_what_the_constructor_does():
    given = {"member_id": 1, "kind": "fact"}
    quick, usual = vars(sql.new(Memory, **given)), vars(Memory(**given))
    assert {name for name in usual if quick[name] != usual[name]} == {"id", "_state"}
    with pytest.raises(TypeError, match="member"):
        sql.new(Memory, member=1)


def test_the_trait_columns_are_the_traits():
    assert tuple(re.findall(r"m\.(\w+)", statements.TRAIT_COLUMNS)) == Traits._fields


def test_queries_are_written_by_hand_in_one_place():
    app = Path(sql.__file__).parents[1]
    querying = {
        path.relative_to(app).as_posix()
        for path in app.rglob("*.py")
        if re.search(r"\b(?:FROM|JOIN) memories_", path.read_text())
        and "migrations" not in path.parts
    }
    assert querying - {"rooms/changes.py"} == {"sql/statements.py"}  # that one lays a trigger
