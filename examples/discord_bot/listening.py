"""The channels in which the bot also remembers talk that is not addressed to it."""

import json
from pathlib import Path

import discord

ANNOUNCEMENTS = {
    True: (
        "From now on I remember what is said in this channel, even when it is not said to me, and "
        "may bring it up with others. `/mymemory` shows what I hold of yours and lets you keep it "
        "from others or pause it; `/forgetme` erases it."
    ),
    False: (
        "From now on I remember only what is said to me in this channel. What I heard before is "
        "kept; `/forgetme` erases yours."
    ),
}


class Listening:
    """Kept in a file, so that what was announced still holds after a restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.channels: set[int] = set(json.loads(path.read_bytes())) if path.exists() else set()

    async def switch(self, channel: discord.PartialMessageable, on: bool) -> str:
        """It never starts listening where it could not say so, and can always stop."""
        if on == (channel.id in self.channels):
            return f"Listening is already {'on' if on else 'off'} here."
        if not on:
            self._save(self.channels - {channel.id})
        try:
            await channel.send(ANNOUNCEMENTS[on])
        except discord.HTTPException:
            return "Listening is off here, and I am not allowed to post in this channel."
        if not on:
            return "Listening is off here."
        self._save(self.channels | {channel.id})
        return (
            "Listening is on here. For members to be told each other's words, also run "
            "`/config set community_memory room`."
        )

    def _save(self, channels: set[int]) -> None:
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps(sorted(channels)))
        draft.replace(self._path)
        self.channels = channels
