"""Bringing a running installation's community into being."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import psycopg

from benchmarks.scale import chatter, report
from benchmarks.service import Client, Service

CLIENTS = 32
FILL = "import django; django.setup(); from benchmarks.scale.filling import main; main()"


def grow(service: Service, *, members: int, held: int, wanted: int) -> None:
    """From the memories held to those wanted. The service must be stopped."""
    report.progress(f"filling to {wanted:,} memories")
    service.run("migrate")
    # Each process has members of its own. SQLite takes one writer.
    shares = min(os.cpu_count() or 1, 8) if service.database else 1
    first, end = held // chatter.SITTING, wanted // chatter.SITTING

    def fill(share: int) -> None:
        numbers = map(str, [first, end, members, share, shares])
        command = [sys.executable, "-c", FILL, *numbers]
        subprocess.run(command, cwd=service.checkout, env=service.environment, check=True)

    with ThreadPoolExecutor(shares) as processes:
        list(processes.map(fill, range(shares)))
    if service.database:  # as autovacuum would have, had they come over months
        with psycopg.connect(service.environment["DATABASE_URL"], autocommit=True) as database:
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")


def visit_everyone(service: Service, key: str, members: int) -> None:
    """From many clients at once, so that every cache and every thread has been used."""
    report.progress(f"a turn with each of {members:,} members")

    def visit(first: int) -> None:
        bot, random = Client(service.url, key), Random(first)
        for member in range(first, members, CLIENTS):
            scope, asked = chatter.scope(member), chatter.question(random)
            bot.post("/recall", scope | {"text": asked})
            message = {"id": "visit", "role": "user", "text": f"I like {chatter.name(random)}"}
            bot.post("/messages", scope | {"messages": [message]})

    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(visit, range(CLIENTS)))
