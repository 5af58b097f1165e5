"""Word lists and prompts are data files, kept beside the code that reads them."""

from pathlib import Path

WORDLISTS = Path(__file__).parent / "wordlists"


def read_lines(name: str) -> list[str]:
    lines = (WORDLISTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def read_words(name: str) -> frozenset[str]:
    return frozenset(word for line in read_lines(name) for word in line.split())
