"""What `data/record.py` kept of each release. Never record a released version again."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

RECORDINGS = sorted(Path(__file__).parent.glob("data/*/recorded.zip"))


@pytest.fixture(params=RECORDINGS, ids=lambda path: path.parent.name)
def recorded(request, tmp_path):
    with ZipFile(request.param) as zipped:
        zipped.extractall(tmp_path / "recorded")
    return tmp_path / "recorded"


def load(path):
    return json.loads(path.read_bytes())


def lost(then, now, ignoring=(), place=""):
    """Each value that is gone or changed. Objects may have gained fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then.keys() - set(ignoring):
            yield from lost(then[name], now.get(name, "is missing"), ignoring, f"{place}.{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for position, pair in enumerate(zip(then, now, strict=True)):
            yield from lost(*pair, ignoring, f"{place}.{position}")
    elif then != now:
        yield f"{place}: {then!r:.200} is now {now!r:.200}"
