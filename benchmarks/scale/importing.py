"""The memory that importing a Discord channel needs, by its length."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.scale import chatter, footprint, report
from benchmarks.service import Client, Service

MEMBERS = 50
START = datetime(2024, 1, 1, tzinfo=UTC)


def measure(service: Service, *, sizes: list[int]) -> None:
    key, measured = service.key("operator"), []
    for size in sizes:
        report.progress(f"importing {size:,} messages")
        path = service.folder / "channel.json"
        write_channel(path, size)
        arguments = ["discord", path, "--guild", size, "--persona", chatter.PERSONAS[0]]
        measured.append(footprint.of_command(service, "import", *arguments))
    report.table(
        "Import",
        ["Messages", "Peak megabytes", "Seconds"],
        [[size, *figures] for size, figures in zip(sizes, measured, strict=True)],
    )
    service.serve()
    listing = {"guild": sizes[-1], "kind": "episode", "status": "all", "limit": 1}
    bot = Client(service.url, key)
    stored = sum(bot.get("/memories", user=user, **listing)["count"] for user in range(MEMBERS))
    report.target("every message imported", is_met=stored == sizes[-1])
    report.target(
        "import in flat memory", is_met=measured[-1][0] <= footprint.FLAT * measured[0][0]
    )


def write_channel(path: Path, size: int) -> None:
    random = Random(size)
    messages = [
        {
            "id": str(number),
            "timestamp": (START + timedelta(minutes=number)).isoformat(),
            "content": chatter.sentence(random),
            "author": {"id": str(number % MEMBERS), "name": "Someone", "isBot": False},
        }
        for number in range(size)
    ]
    channel = {"id": "1", "type": "GuildTextChat", "name": "lounge"}
    path.write_text(json.dumps({"channel": channel, "messages": messages}))
