"""The kind of a room, from who can view the channel."""

from collections.abc import Collection

import discord

from confidante_client import Room, RoomKind


def describe(channel: discord.abc.Snowflake, everyone_roles: Collection[str]) -> Room:
    name = getattr(channel, "name", None)
    return {"id": channel.id, "kind": kind_of(channel, everyone_roles), "name": name}


def kind_of(channel: object, everyone_roles: Collection[str]) -> RoomKind:
    match channel:
        case discord.DMChannel():
            return "dm"
        case discord.Thread() if channel.is_private():
            return "group"
        case discord.Thread():
            return kind_of(channel.parent, everyone_roles)
        case discord.abc.GuildChannel():
            # Many servers hide everything from @everyone and give each newcomer a role instead.
            is_open = any(
                channel.permissions_for(role).view_channel
                for role in channel.guild.roles
                if role.is_default()
                or role.name in everyone_roles
                or str(role.id) in everyone_roles
            )
            return "public" if is_open else "group"
    return "unknown"  # Confidante then takes the stricter view both ways
