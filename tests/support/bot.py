"""A bot's side of the API, for tests to tell their stories with."""

from dataclasses import dataclass, field, replace
from functools import cache
from uuid import uuid4

from django.apps import apps
from django.test import Client
from django.test.client import ClientHandler

DM = {"id": "dm-1", "kind": "dm"}
PUBLIC = {"id": "lounge", "kind": "public"}
GROUP = {"id": "book-club", "kind": "group"}


@dataclass(frozen=True)
class Bot:
    key: str
    guild: str = "g"
    user: str = "sam"
    user_name: str = "Sam"
    persona: str = "miku"
    room: dict = field(default_factory=lambda: DM)

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def public(self):
        return self.but(room=PUBLIC)

    @property
    def member(self):
        members = apps.get_model("memories", "Member").objects  # a live bot needs no Django setup
        return members.get(guild__key=self.guild, key=self.user)

    @property
    def scope(self):
        named = {"user_name": self.user_name, "persona_name": self.persona.title()}
        ids = {"guild": self.guild, "user": self.user, "persona": self.persona}
        return ids | named | {"room": self.room}

    def request(self, method, path, data):
        """The status and the JSON."""
        client = Client(headers={"Authorization": f"Bearer {self.key}"})
        client.handler = _handler()
        as_json = {"content_type": "application/json"} if method in ("post", "patch") else {}
        where = {"data": data, **as_json} if as_json else {"query_params": data}
        response = getattr(client, method)(f"/api/v1{path}", **where)
        return response.status_code, response.json()

    def post(self, path, expect=None, **body):
        body = {name: value for name, value in (self.scope | body).items() if value is not ...}
        return _checked(*self.request("post", path, body), expect)

    def get(self, path, expect=None, **query):
        query = {"guild": self.guild, "user": self.user} | query
        query = {name: value for name, value in query.items() if value is not ...}
        return _checked(*self.request("get", path, query), expect)

    def send(self, *messages):
        """Each is the user's text, or a message; nothing is extracted yet."""
        listed = [{"text": one} if isinstance(one, str) else one for one in messages]
        return self.post(
            "/messages", messages=[{"id": uuid4().hex, "role": "user"} | one for one in listed]
        )

    def say(self, *messages):
        tally = self.send(*messages)
        self.post("/process", expect=200)
        return tally

    def recall(self, text, **options):
        return self.post("/recall", text=text, **options)

    def prompt(self, text):
        """Everything from a recall that can reach a prompt."""
        result = self.recall(text)
        texts = [one["text"] for one in result["window"] + result["items"]]
        return "\n".join([result["identity"], result["context"], result["fragments"], *texts])

    def verify(self, draft):
        return [finding["reason"] for finding in self.post("/verify", draft=draft)["findings"]]

    def add(self, text, kind="fact", **fields):
        return self.post("/memories", kind=kind, text=text, **fields)

    def memories(self, **query):
        return self.get("/memories", limit=1000, **query)["items"]

    def texts(self, kind="fact", **query):
        return sorted(memory["text"] for memory in self.memories(kind=kind, **query))

    def find(self, words, kind="fact", **query):
        [found] = [one for one in self.memories(kind=kind, **query) if words in one["text"]]
        return found

    def act(self, memory, verb, **body):
        return self.post(f"/memories/{memory['id']}/{verb}", **body)

    def forget(self, memory, mode="erase", **body):
        return self.act(memory, "forget", mode=mode, **body)

    def inspect(self, memory, view="compact", **query):
        return self.get(f"/memories/{memory['id']}", view=view, **query)


@cache
def _handler():
    """Shared, since each would build the chain of middleware again."""
    return ClientHandler(enforce_csrf_checks=False)


def reply(text, **fields):
    return {"role": "persona", "text": text, **fields}


def said(text, sent_at=None, **fields):
    return {"text": text, "sent_at": sent_at and str(sent_at), **fields}


class Refused(AssertionError):
    def __init__(self, status, body):
        super().__init__(status, body)
        self.status, self.body = status, body


def _checked(status, body, expect):
    if not (status == expect if expect else status < 300):
        raise Refused(status, body)
    return body
