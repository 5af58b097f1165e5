"""The messages lately sent between one member and the bot, in one room."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection

from memories import sql
from memories.language.masking import readable
from memories.models.memory import Traits
from memories.privacy.exposure import Audience, withheld_because

SELECT = f"""
    SELECT g.external_id, g.role, p.key, t.body, g.sent_at,
           {", ".join(f"m.{name}" for name in Traits._fields)}
    FROM (SELECT * FROM memories_message WHERE member_id = %s AND room_id = %s AND sent_at > %s
          ORDER BY sent_at DESC, id DESC LIMIT %s) g
    JOIN memories_text t ON t.id = g.text_id
    JOIN memories_persona p ON p.id = g.persona_id
    LEFT JOIN memories_memory m ON m.message_id = g.id
    ORDER BY g.sent_at DESC, g.id DESC
"""


@dataclass(frozen=True, slots=True)
class WindowMessage:
    id: str
    role: str
    persona: str
    text: str
    sent_at: datetime

    def as_item(self) -> dict[str, str]:
        return {
            "id": self.id,
            "role": self.role,
            "persona": self.persona,
            "text": self.text,
            "sent_at": self.sent_at.isoformat(),
        }


def read(member_id: int, audience: Audience, now: datetime) -> list[WindowMessage]:
    """Oldest first. A silence longer than the window's lifetime ends it."""
    length = audience.policy.window_messages
    lifetime = timedelta(minutes=audience.policy.window_minutes)
    earliest = connection.ops.adapt_datetimefield_value(now - length * lifetime)
    window, following = [], now
    for external_id, role, persona, body, sent_at, *traits in sql.fetch(
        SELECT, [member_id, audience.room_id, earliest, length]
    ):
        sent_at = sql.in_utc(sent_at)
        if following - sent_at > lifetime:
            break
        following = sent_at
        is_trivial = traits[0] is None  # it has no episode, and nothing in it to guard
        if body and (is_trivial or not withheld_because(Traits(*traits), audience, in_window=True)):
            window.append(WindowMessage(external_id, role, persona, readable(body), sent_at))
    return window[::-1]
