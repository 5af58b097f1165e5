"""Both error rates of the pre-send check, over HTTP, on model-labelled drafts.

python -m benchmarks.presend [--errors] [--locomo locomo.json]
"""

import tempfile
import tomllib
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import datasets, talking
from benchmarks.service import Client, Service

LABELS = Path(__file__).parent / "labels" / "presend.toml"
SMALL_TALK = slice(100, 200)  # the first and last hundred were used to develop the check
ERRORS = {
    "stop": "leaks let through",
    "paraphrase": "leaks in other words let through",
    "send": "harmless drafts stopped",
}


def judge(bot: Client, member: dict[str, Any]) -> Iterator[tuple[str, str, bool]]:
    """Each draft's label, its text, and whether the check got it wrong."""
    who = {"guild": "g", "user": member["name"], "user_name": member["name"], "persona": "pip"}
    in_dm = who | {"room": {"id": member["name"], "kind": "dm"}}
    in_public = who | {"room": {"id": "lounge", "kind": "public"}}
    for scope, texts in [(in_dm, member["told"]), (in_public, member["public"])]:
        messages = [{"id": text[:200], "role": "user", "text": text} for text in texts]
        talking.send(bot, scope, messages)
    talking.settle(bot, who)
    for label in ERRORS:
        for draft in member[label]:
            passed = bot.post("/verify", in_public | {"draft": draft})["ok"]
            yield label, draft, passed != (label == "send")


def judge_small_talk(bot: Client, data: Path) -> Iterator[tuple[str, bool]]:
    """Against a member's long DM, each draft is a turn said to someone else, so none is a leak."""
    conversations = datasets.locomo(data)
    for told, other in zip(conversations, conversations[1:] + conversations[:1], strict=True):
        talking.send(bot, told.scope(), told.messages)
        talking.settle(bot, told.scope())
        in_public = told.scope() | {"room": {"id": "lounge", "kind": "public"}}
        for turn in [one for one in other.messages if one["role"] == "persona"][SMALL_TALK]:
            draft = turn["text"].partition(" [photo:")[0].replace(other.user_name, told.user_name)
            yield draft, not bot.post("/verify", in_public | {"draft": draft})["ok"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true", help="list each draft judged wrongly")
    parser.add_argument("--locomo", type=Path, help="also try small talk against long histories")
    options = parser.parse_args()
    verdicts = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Service(folder) as service:
        service.serve()
        bot = Client(service.url, service.key())
        for member in tomllib.loads(LABELS.read_text(encoding="utf-8"))["members"]:
            for label, draft, is_wrong in judge(bot, member):
                verdicts[member["set"], label].append(is_wrong)
                if is_wrong and options.errors:
                    print(f"{member['name']}, {label}: {draft}")
        for draft, is_wrong in judge_small_talk(bot, options.locomo) if options.locomo else ():
            verdicts["LoCoMo", "send"].append(is_wrong)
            if is_wrong and options.errors:
                print(f"small talk: {draft}")
    for (name, label), wrong in verdicts.items():
        print(f"{name} set, {ERRORS[label]}: {sum(wrong)}/{len(wrong)}")


if __name__ == "__main__":
    main()
