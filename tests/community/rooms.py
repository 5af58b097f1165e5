"""Several members of one guild, for tests to tell their stories with."""

from uuid import uuid4

from memories.models import Member
from tests.support.bot import PUBLIC


class Community:
    def __init__(self, operator):
        self.operator = operator
        self.ann, self.bob, self.cy = map(self.member, ("Ann", "Bob", "Cy"))

    def member(self, name):
        return self.operator.but(user=name.lower(), user_name=name, room=PUBLIC)

    def share(self, reach, **settings):
        self.operator.post("/settings", settings={"community_memory": reach, **settings})
        return self

    def post(self, *lines, room=PUBLIC, expect=None):
        """Each is "Name: text", or a message. Nothing is extracted yet."""
        messages = [line(one) if isinstance(one, str) else one for one in lines]
        return self.operator.post(
            "/rooms/messages", expect, user=..., user_name=..., room=room, messages=messages
        )

    def talk(self, *lines, room=PUBLIC):
        tally = self.post(*lines, room=room)
        for member in Member.objects.filter(guild__key=self.operator.guild).exclude(key=""):
            if member.messages.exclude(stage="done").exists():
                self.operator.post("/process", user=member.key, expect=200)
        return tally

    def mark(self, room, kind):
        self.operator.post("/rooms", id=room["id"], kind=kind)


def line(said, **fields):
    """The persona is Miku, and her lines name no member."""
    name, text = said.split(": ", 1)
    who = {"role": "persona"} if name == "Miku" else {"user": name.lower(), "user_name": name}
    return {"id": uuid4().hex, "text": text, **who, **fields}
