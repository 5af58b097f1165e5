import json
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest
from django.db import OperationalError, connection
from psycopg.errors import DiskFull

from memories.inputs import MAX_BODY_BYTES, MAX_ID, MAX_MESSAGES, MAX_TEXT
from memories.models import Message
from tests.api.routes import ROUTES, everything_stored, raw

NEVER_RIGHT = ["a\x00b", "a\ud800b", "x" * (MAX_TEXT + 1), [[]], float("nan")]


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(inner, (*path, key))


def spoiled(example, path, value):
    copy = deepcopy(example)
    reduce(getitem, path[:-1], copy)[path[-1]] = value
    return copy


def message(number=0, **changes):
    return {"id": number, "role": "user", "text": "I live in Leeds"} | changes


def test_a_bad_value_in_any_field_of_any_route_is_named_and_nothing_is_stored(world):
    targets = {name: world.target_of(route) for name, route in ROUTES.items()}
    before = dict(everything_stored())
    for name, route in ROUTES.items():
        for path in leaves(route.example):
            for value in NEVER_RIGHT if route.has_body else ["a\x00b", "x" * (MAX_ID + 1)]:
                changed = spoiled(route.example, path, value)
                status, reply = route.call(world.sam, targets[name], **changed)
                assert status == 422, (name, path, repr(value)[:20])
                assert f"{path[-1]}: " in reply["detail"], (name, reply)
    assert dict(everything_stored()) == before


def test_an_id_of_any_shape_is_merely_unknown(world):
    for route in ROUTES.values():
        for target in ["7", "%00", "%ED%A0%80", "é" * 300] if "{" in route.path else []:
            status, reply = route.call(world.sam, target)
            assert status == 404, (route.name, reply)
            assert "id: no such" in reply["detail"]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("id", ["", "x" * (MAX_ID + 1), 1.5, True, None]),
        ("role", ["narrator", "User", None]),
        ("text", [7, None, ["hello"]]),
        ("sent_at", ["2024-02-30", "2024-03-01T25:00", "2024-03-01T10:00+25:00", "0001-01-01"]),
        ("sent_at", ["yesterday", "2024", "", 1709251200, True, "9999-12-31T23:59:59-23:00"]),
        ("recall_id", ["\x00", {}]),
    ],
)
def test_one_bad_message_keeps_the_whole_batch_out(bot, field, values):
    before = dict(everything_stored())
    for value in values:
        batch = [message(0), message(1, **{field: value}), message(2)]
        detail = bot.post("/messages", expect=422, messages=batch)["detail"]
        assert detail.startswith(f"messages.1.{field}: ")
    assert dict(everything_stored()) == before


def test_a_database_failure_is_logged_by_its_name_and_not_in_its_words(bot, caplog):
    def failing(*_):
        raise OperationalError("Zennor") from DiskFull("Zennor")

    with connection.execute_wrapper(failing):
        bot.get("/memories", expect=503)
    assert "The disk is full: DiskFull" in caplog.messages
    assert "Zennor" not in caplog.text


def test_a_batch_that_the_database_fails_midway_is_not_half_stored_and_can_be_retried(bot):
    def failing(execute, sql, *rest):
        if sql.startswith("INSERT") and "memories_event" in sql:
            raise OperationalError
        return execute(sql, *rest)

    batch = [message(0), message(1)]
    with connection.execute_wrapper(failing):
        bot.post("/messages", expect=503, messages=batch)
    assert not Message.objects.exists()
    assert bot.post("/messages", messages=batch)["accepted"] == 2


def test_each_limit_can_be_reached_and_not_passed(bot):
    longest = "🐕" * MAX_ID
    bot = bot.but(guild=longest, user=longest, persona=longest, room={"id": longest})
    batch = [message(number) for number in range(MAX_MESSAGES)]
    batch[0] = message(longest, text=("wörd " * MAX_TEXT)[:MAX_TEXT])
    refusal = bot.post("/messages", expect=422, messages=[*batch, message(-1)])
    assert refusal["detail"].startswith("messages: List should have at most 500")
    assert bot.post("/messages", messages=batch)["accepted"] == MAX_MESSAGES

    body = json.dumps(bot.scope | {"text": "hello"})
    assert raw(bot, data=body.ljust(MAX_BODY_BYTES)).status_code == 200
    too_large = raw(bot, data=body.ljust(MAX_BODY_BYTES + 1))
    assert too_large.status_code == 413
    assert too_large.json() == {"detail": "body: is larger than the limit of 4 MB"}


def test_a_refusal_is_worded_for_the_caller(bot):
    for path, changes, detail in [
        ("/recall", {"text": ...}, "text: is required"),
        ("/recall", {"text": "a", "room": "dm"}, "room: must be a JSON object"),
        ("/recall", {"text": "\ud83d"}, "text: must not contain a lone surrogate"),
        ("/recall", {"text": "a", "limit": True}, "limit: Input should be a valid integer"),
        ("/memories", {"kind": "fact", "text": " \n"}, "text: must not be blank"),
        ("/fragments", {"text": "a"}, "keywords: give at least one"),
        (
            "/fragments",
            {"text": "a", "keywords": ["/(?=a)/"]},
            "keywords.0: is not a usable",
        ),
    ]:
        assert bot.post(path, expect=422, **changes)["detail"].startswith(detail)
    for listing in ("/memories", "/fragments"):  # a longer search might not fit in an address
        assert bot.get(listing, expect=422, q="x" * (MAX_ID + 1))["detail"].startswith("q: ")
    assert bot.get("/memories", expect=422, status="gone")["detail"].startswith("status: Input")


def test_a_misspelt_field_never_destroys(world):
    for name in ("forget_memory", "erase_member", "erase_guild", "undo_batch"):
        route = ROUTES[name]
        assert route.call(world.sam, world.target_of(route), dry_run=False, dryRun=True) == (
            422,
            {"detail": "dryRun: is not a field of this route"},
        )
    assert world.sam.texts() == ["Has a dog named Fleur"]


def test_a_body_that_is_no_json_object_is_named(bot):
    for body in [b"", b"{", b"[]", b"null", b'{"text": "\xff"}', b"[" * 100_000, b"9" * 5000]:
        response = raw(bot, data=body)
        assert response.status_code in (400, 422)
        assert response.json()["detail"].startswith("body: ")


def test_a_body_saved_by_a_windows_editor_is_read(bot):
    body = json.dumps(bot.scope | {"text": "é"}, indent=2, ensure_ascii=False)
    assert raw(bot, data=body.replace("\n", "\r\n").encode("utf-8-sig")).status_code == 200


def test_a_wrong_path_or_method_is_json_too(bot):
    assert raw(bot, "/recal").json()["detail"].startswith("path: ")
    response = raw(bot, method="get")
    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert response.json() == {"detail": "method: this route takes POST"}
