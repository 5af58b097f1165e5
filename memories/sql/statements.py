"""Every query that is written by hand. Each runs in a recall, or as messages are stored.

`{}` is for a list of placeholders. A `+` before a column keeps SQLite from choosing its index.
"""

from django.db import connection

from memories.vocabulary import SHARED_HISTORY


def _in_seconds(column: str) -> str:
    """SQL for a time as a Unix timestamp, which is ten times as quick to read as a datetime."""
    if connection.vendor == "sqlite":
        return f"strftime('%%s', substr({column}, 1, 19)) + substr({column}, 20)"
    return f"date_part('epoch', {column})"


# Shared parts


def _outside_erasures(row: str, time: str, guild_id: str) -> str:
    """As `ErasableQuerySet.uncovered`, for the memory or message whose alias is `row`."""
    return f"""NOT EXISTS (
        SELECT 1 FROM memories_pendingerasure pe WHERE pe.guild_id = {guild_id}
        AND (pe.member_id IS NULL OR pe.member_id = {row}.member_id)
        AND (pe.persona_id IS NULL OR pe.persona_id = COALESCE({row}.persona_id, g.persona_id))
        AND (pe.until >= {row}.{time} OR pe.last_text_id >= {row}.text_id)
    )"""


# For a memory `m`, its message `g` and its member `u`.
MEMORY_OUTSIDE_ERASURES = _outside_erasures("m", "stated_at", "m.guild_id")
MESSAGE_OUTSIDE_ERASURES = _outside_erasures("g", "sent_at", "u.guild_id")
# The fields of `Traits`, in order.
TRAIT_COLUMNS = """m.kind, m.status, m.privacy, m.persona_id, m.room_id, m.min_closeness,
    m.min_trust, m.fiction, m.unjudged, m.may_be_blocked"""
# For a memory `m` and its message `g`. Empty for a memory that quotes no message.
SAID_IN = """COALESCE(g.room_kind, (
    SELECT q.room_kind FROM memories_evidence e JOIN memories_message q ON q.id = e.message_id
    WHERE e.memory_id = m.id AND +q.room_id = m.room_id ORDER BY q.sent_at, q.id LIMIT 1
), '')"""
# For a memory `m`, its message `g` and its member `u`.
DISCLOSURE_COLUMNS = f"""
    {SAID_IN}, m.sensitive, u.paused OR u.withdrawn,
    (SELECT COUNT(*) FROM memories_evidence e JOIN memories_memory l ON l.id = e.memory_id
     WHERE e.message_id = g.id AND l.kind = 'lesson')
"""

# Every request: `memories.scope` and `privacy.exposure`

_GUILD = """memories_guild g
    LEFT JOIN memories_installation i ON i.id = 1
    LEFT JOIN memories_member o ON o.guild_id = g.id AND o.key = ''
"""
GUILD_SOURCE = f"{_GUILD} WHERE g.key = %s"
MEMBER_SOURCE = """memories_member u LEFT JOIN memories_text t ON t.id = u.name_id
    WHERE u.guild_id = %s AND u.key = %s
"""
SCOPE_SOURCE = f"""{_GUILD}
    LEFT JOIN memories_member u ON u.guild_id = g.id AND u.key = %s
    LEFT JOIN memories_persona p ON p.guild_id = g.id AND p.key = %s
    LEFT JOIN memories_room r ON r.guild_id = g.id AND r.key = %s
    LEFT JOIN memories_text t ON t.id = u.name_id
    LEFT JOIN memories_relationship x ON x.member_id = u.id AND x.persona_id = p.id
    WHERE g.key = %s
"""
PUBLIC_ROOMS = """
    SELECT id FROM memories_room
    WHERE guild_id = %s AND COALESCE(NULLIF(operator_kind, ''), reported_kind) = 'public'
"""

# An index's rows: `memories.index`

TIMES = ("stated_at", "due_at", "closed_at", "expires_at")
# The first are those of `index.COLUMNS`, in order. `s` is the search entry.
INDEX_COLUMNS = f"""
    (m.member_id << 32) + m.first_seq, m.member_id,
    COALESCE(CASE WHEN g.reply_to <> '' THEN (
        SELECT MIN((p.member_id << 32) + p.first_seq)
        FROM memories_message q JOIN memories_memory p ON p.message_id = q.id
        WHERE q.external_id = g.reply_to AND +q.room_id = g.room_id
    ) WHEN m.message_id IS NULL THEN (
        SELECT MIN((p.member_id << 32) + p.first_seq)
        FROM memories_evidence e JOIN memories_memory p ON p.message_id = e.message_id
        WHERE e.memory_id = m.id AND +p.room_id = m.room_id
    ) END, -1),
    {", ".join(_in_seconds(f"m.{name}") for name in TIMES)},
    m.importance, m.confidence, m.usefulness, m.is_correction, m.speaker = 'user',
    s.marks, s.first_day, s.last_day, s.wording, COALESCE(m.slot_key, 0), s.salience, s.aspect,
    CAST(m.id AS text), s.links, s.distinctive_terms,
    s.terms, s.vector, s.embedder, {SAID_IN}, m.sensitive, {TRAIT_COLUMNS}
"""
MEMBERS_CHANGES = f"""
    SELECT {INDEX_COLUMNS} FROM memories_memory m
    LEFT JOIN memories_searchentry s ON s.memory_id = m.id
    LEFT JOIN memories_message g ON g.id = m.message_id
    WHERE m.member_id = %s AND m.revision > %s AND (m.kind = 'fragment') = %s
    AND {MEMORY_OUTSIDE_ERASURES}
"""

# A room's index: `memories.rooms`

HISTORY = ", ".join(f"'{kind}'" for kind in sorted(SHARED_HISTORY))
# Which messages `g`, and which other memories `m`, an index holds.
OF_A_ROOM = (
    "g.room_id = {room} AND g.room_kind IN ('public', 'group')",
    f"m.room_id = {{room}} AND m.kind IN ({HISTORY})",
)
OF_A_GUILD = ("g.room_kind = 'public'", "m.kind = 'fact' AND m.privacy = 'public'")
ROOMS_MESSAGES = f"""
    SELECT {INDEX_COLUMNS} FROM memories_message g
    JOIN memories_memory m ON m.message_id = g.id
    JOIN memories_searchentry s ON s.memory_id = m.id
    WHERE {{messages}} AND +m.guild_id = %s ORDER BY g.sent_at DESC LIMIT %s
"""
GUILDS_MESSAGES = f"""
    SELECT {INDEX_COLUMNS} FROM memories_memory m
    JOIN memories_message g ON g.id = m.message_id
    JOIN memories_searchentry s ON s.memory_id = m.id
    WHERE {{messages}} AND m.guild_id = %s ORDER BY m.stated_at DESC LIMIT %s
"""
SHARED_DERIVED = f"""
    SELECT {INDEX_COLUMNS} FROM memories_memory m
    JOIN memories_searchentry s ON s.memory_id = m.id
    LEFT JOIN memories_message g ON g.id = m.message_id
    WHERE {{derived}} AND m.guild_id = %s AND m.message_id IS NULL
    ORDER BY m.stated_at DESC LIMIT %s
"""
# A memory that has left the index comes without its search entry, as an erased one does.
SPEAKERS_CHANGES = f"""
    WITH seen(member_id, revision) AS (VALUES {{seen}})
    SELECT {INDEX_COLUMNS} FROM seen
    JOIN memories_memory m ON m.member_id = seen.member_id AND m.revision > seen.revision
    LEFT JOIN memories_message g ON g.id = m.message_id
    LEFT JOIN memories_searchentry s ON s.memory_id = m.id AND ({{messages}} OR {{derived}})
    WHERE seen.revision >= 0 OR s.memory_id IS NOT NULL
"""
STAMPED_ON_SQLITE = """
    SELECT stamp, id, revision, paused OR withdrawn FROM memories_member
    WHERE guild_id = %s AND stamp >= %s
"""
# One statement, so that the rows and the list of running transactions are of the same moment.
STAMPED_ON_POSTGRESQL = """
    SELECT txid_snapshot_xmax(now), ARRAY(SELECT txid_snapshot_xip(now)),
           u.id, u.revision, u.paused OR u.withdrawn
    FROM txid_current_snapshot() now
    LEFT JOIN memories_member u
        ON u.guild_id = %s AND (u.stamp >= %s OR u.stamp = ANY(CAST(%s AS bigint[])))
"""
CURRENT_NAMES = """
    SELECT u.id, u.key, (
        SELECT t.body FROM memories_roomname n JOIN memories_text t ON t.id = n.text_id
        WHERE n.member_id = u.id AND t.body <> ''
          AND (n.room_kind = 'public' OR (n.room_id = %s AND n.room_kind = %s))
        ORDER BY n.room_id = %s DESC, n.id DESC LIMIT 1
    ) FROM memories_member u WHERE u.id IN ({})
"""
ALL_NAMES = """
    SELECT u.id, u.key, n.room_id, n.room_kind, t.body FROM memories_member u
    LEFT JOIN memories_roomname n ON n.member_id = u.id
    LEFT JOIN memories_text t ON t.id = n.text_id
    WHERE u.id IN ({})
"""
NAMES_IN_A_ROOM = """
    SELECT n.id, n.text_id, n.room_kind, t.body
    FROM memories_roomname n JOIN memories_text t ON t.id = n.text_id
    WHERE n.member_id = %s AND n.room_id = %s ORDER BY n.id DESC
"""

# What a recall gives: `privacy.window`, `recall.recalled` and `privacy.echoes`

_WINDOW = f"""
    SELECT g.id, g.member_id, g.external_id, g.role, p.key,
           CASE WHEN {MESSAGE_OUTSIDE_ERASURES} THEN t.body ELSE '' END, g.sent_at,
           {DISCLOSURE_COLUMNS}, {TRAIT_COLUMNS}
    FROM (SELECT * FROM memories_message WHERE {{}} room_id = %s AND sent_at > %s
          AND abandoned_at IS NULL
          ORDER BY sent_at DESC, id DESC LIMIT %s OFFSET %s) g
    JOIN memories_text t ON t.id = g.text_id
    JOIN memories_persona p ON p.id = g.persona_id
    JOIN memories_member u ON u.id = g.member_id
    LEFT JOIN memories_memory m ON m.message_id = g.id
    ORDER BY g.sent_at DESC, g.id DESC
"""
ROOMS_WINDOW, MEMBERS_WINDOW = _WINDOW.format(""), _WINDOW.format("member_id = %s AND")
RECALLED = f"""
    SELECT CAST(m.id AS text), m.member_id, t.body, t.details, p.key, p.name, m.speaker,
           m.importance, m.confidence, m.inferred, m.created_at, m.stated_at, m.occurred_on,
           m.due_at, m.closed_at, g.external_id, g.utc_offset, m.message_id, r.key, r.name,
           m.affirmed_at, m.origin, CAST(m.doubted_by_id AS text),
           EXISTS (SELECT 1 FROM memories_memory d WHERE d.doubted_by_id = m.id),
           EXISTS (SELECT 1 FROM memories_laterwords w WHERE w.memory_id = m.id)
           OR m.kind = 'summary',
           {DISCLOSURE_COLUMNS}, {TRAIT_COLUMNS}
    FROM memories_memory m
    JOIN memories_text t ON t.id = m.text_id
    JOIN memories_member u ON u.id = m.member_id
    LEFT JOIN memories_room r ON r.id = m.room_id
    LEFT JOIN memories_persona p ON p.id = m.persona_id
    LEFT JOIN memories_message g ON g.id = m.message_id
    WHERE m.id IN ({{}}) AND {MEMORY_OUTSIDE_ERASURES}
"""
EVIDENCE = """
    SELECT CAST(e.memory_id AS text), g.external_id, g.utc_offset, t.details, g.id, g.room_id,
           g.room_kind
    FROM memories_evidence e JOIN memories_message g ON g.id = e.message_id
    JOIN memories_text t ON t.id = g.text_id
    WHERE e.memory_id IN ({}) ORDER BY e.id
"""
ECHOED = f"""
    SELECT x.reply_id, x.erasure IS NOT NULL OR NOT ({MEMORY_OUTSIDE_ERASURES}),
           {DISCLOSURE_COLUMNS}, {TRAIT_COLUMNS}
    FROM memories_echo x
    JOIN memories_message y ON y.id = x.reply_id
    JOIN memories_memory m ON m.id = x.source_id AND m.member_id <> y.member_id
    LEFT JOIN memories_message g ON g.id = m.message_id
    JOIN memories_member u ON u.id = m.member_id
    WHERE x.reply_id IN ({{}})
"""
DISCLOSURES = f"""
    SELECT CAST(m.id AS text), {DISCLOSURE_COLUMNS} FROM memories_memory m
    JOIN memories_member u ON u.id = m.member_id
    LEFT JOIN memories_message g ON g.id = m.message_id
    WHERE m.id IN ({{}})
"""

# `Memory`'s SUPPRESSING, spelled just as its index is. From the ORM's spelling SQLite cannot tell
# that the index applies, and reads all of the member's rows.
SUPPRESSING = """
    SELECT id FROM memories_memory WHERE member_id = %s AND (
        (status = 'hidden' AND veiled_by_id IS NULL) OR restricted_by_id = id
        OR (message_id IS NULL AND privacy = 'secret' AND restricted_by_id IS NULL)
    )
"""
