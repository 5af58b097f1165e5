"""Looking at a running service from outside."""

import os
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.service import Client


def get(url, **headers):
    """The status and the text; a status of 0 if nothing answers."""
    client = Client(url)
    with closing(client.connection), suppress(OSError):
        answer = client.send("GET", urlsplit(url).path, headers=headers)
        return answer.status, answer.body.decode()
    return 0, ""


def ports_of(pid):
    """The local ports of the process's TCP connections."""
    held = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            held.add(os.readlink(descriptor))
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return {int(row[1][-4:], 16) for row in sockets if f"socket:[{row[9]}]" in held}
