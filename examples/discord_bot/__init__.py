"""A Discord bot on the JSON API. Run it with `python -m examples.discord_bot`."""
