from datetime import UTC, datetime

from pydantic import BaseModel, Field

from memories.inputs import ExternalId, Moment
from memories.vocabulary import RoomKind

# What a row with no time is taken to date from, when asking whether it was erased since.
LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


class Options(BaseModel, frozen=True):
    """What the file itself cannot say."""

    guild: ExternalId
    user: ExternalId | None = Field(
        None, description="Whose rows to take, and the owner of those that name nobody."
    )
    persona: ExternalId | None = Field(None, description="The persona of rows that name none.")
    room_kind: RoomKind | None = Field(
        None, description="Who can read a Discord server channel. A private group unless given."
    )
    bot: ExternalId | None = Field(
        None, description="The Discord id of the bot that plays the persona. Any bot unless given."
    )
    from_guild: ExternalId | None = Field(
        None, description="Which guild to take from a Freesona database that holds several."
    )
    dated: Moment | None = Field(
        None, description="When rows with no time were written. Earlier erasures then spare them."
    )
