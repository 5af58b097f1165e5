import re

from governance.models import AuditEntry, Link
from tests.examples.discord_server import ADA, ADMIN, LOUNGE, SAM, dm_of


def test_the_slash_commands_are_registered(discord):
    assert {
        one["name"]: [inner["name"] for inner in one["options"] if inner["type"] == 1]
        for one in discord.commands
    } == {
        "charactermemory": ["list", "delete", "clear", "stats"],
        "config": ["set"],
        "forgetme": [],
        "listen": [],
        "mymemory": [],
        "persona": [],
    }


def test_a_member_lists_counts_and_deletes_their_own(discord, sam):
    assert discord.slash("charactermemory list") == "Nothing is remembered yet."
    sam.say("I have a dog named Fleur")
    dog = sam.find("Fleur")["id"]
    listed = discord.slash("charactermemory list")
    assert listed == f"`{dog}` **Fact** Has a dog named Fleur\nPage 1 of 1"
    assert "- Fact: 1" in discord.slash("charactermemory stats")
    assert (
        discord.slash("charactermemory delete", memory_id=dog) == "Erased 1 memory and 1 message."
    )
    assert sam.texts() == []


def test_a_deletion_names_the_other_mentions_that_it_left(discord, sam):
    dog, walks = sam.add("Has a dog named Fleur"), sam.add("Walks Fleur at dawn")
    _, *left = discord.slash("charactermemory delete", memory_id=dog["id"]).split("\n")
    assert left == ["1 other mentions it, and stayed:", f"`{walks['id']}` **Fact** {walks['text']}"]


def test_long_lists_are_paged_and_ping_nobody(discord, sam):
    for number in range(9):
        sam.add(f"@everyone {number} " + "*_" * 2000, kind="relationship_progression")
    pages = [discord.slash("charactermemory list", page=page) for page in (1, 2)]
    assert [len(re.findall("@everyone", page)) for page in pages] == [7, 2]
    assert all(one["allowed_mentions"] == {"parse": []} for one in discord.sent)


def test_only_an_administrator_asks_about_another_and_sees_no_private_text(discord, sam):
    sam.say("I have a dog named Fleur")
    sam.public.say("I live in Leeds")
    assert "Only an administrator" in discord.slash("charactermemory list", by=ADA, user=SAM)
    listed = discord.slash("charactermemory list", by=ADMIN, user=SAM)
    assert "Leeds" in listed
    assert "Fleur" not in listed
    discord.slash("charactermemory delete", by=ADMIN, user=SAM, memory_id=sam.find("Leeds")["id"])
    assert sam.texts() == ["Has a dog named Fleur"]
    assert AuditEntry.objects.filter(action="memory.erased").exists()


def test_a_member_cannot_delete_what_is_anothers_or_the_servers(discord, sam):
    lore = sam.post("/fragments", user=..., keywords=["Zorp"], text="Zorp is a moon.")
    for memory_id in (sam.add("Likes tea")["id"], lore["id"], "../fragments", ".."):
        assert "no such" in discord.slash("charactermemory delete", by=ADA, memory_id=memory_id)
    assert sam.texts() == ["Likes tea"]
    assert sam.get("/fragments", user=...)["count"] == 1


def test_clearing_and_forgetting_show_their_reach_until_confirmed(discord, sam):
    assert discord.slash("charactermemory clear") == "Nothing is remembered yet."
    sam.say("I have a dog named Fleur")
    sam.but(persona="Vesper").say("I live in Leeds")
    assert "would erase" in discord.slash("charactermemory clear")
    assert "would erase" in discord.slash("forgetme")
    assert len(sam.texts()) == 2
    discord.slash("charactermemory clear", confirm=True)
    assert sam.texts() == ["Lives in Leeds"]
    discord.slash("forgetme", confirm=True)
    assert sam.memories() == []


def test_the_aliases_are_answered_by_dm(discord, sam):
    sam.say("I have a dog named Fleur", "I live in Leeds")
    for alias, words in [
        ("~charmemlist", "Fleur"),
        ("~charmemlist 2", "Page 1 of 1"),
        ("~charmemstats", "Fact: 2"),
        (f"~charmemstats <@{ADA}>", "Only an administrator"),
        (f"~charmemdel {sam.find('Fleur')['id']}", "Erased"),
        ("~charmemclear", "would erase"),
        ("~charmemclear confirm", "Erased"),
    ]:
        [answer] = discord.say(alias, where=LOUNGE)
        assert answer["channel"] == dm_of(SAM)
        assert words in answer["content"]
    assert sam.memories() == []


def test_a_mistyped_alias_gets_its_usage_and_erases_nothing(discord, sam):
    sam.say("I live in Leeds")
    for alias in ("~charmemclear nobody confirm", "~charmemdel"):
        assert discord.say(alias, where=LOUNGE)[0]["content"].startswith("Usage:")
    assert sam.texts() == ["Lives in Leeds"]


def test_with_dms_closed_nothing_remembered_is_said_in_the_channel(discord, sam):
    sam.say("I have a dog named Fleur")
    discord.closed_channels.add(dm_of(SAM))
    [answer] = discord.say("~charmemlist", where=LOUNGE)
    assert answer["content"].startswith("I can't send you a DM.")


def test_an_administrator_changes_a_setting(discord, sam):
    name = "character_memory_max_memories"
    assert "Only an administrator" in discord.slash("config set", name=name, value="1")
    assert name + ":" in discord.slash("config set", by=ADMIN, name=name, value="many")
    assert discord.slash("config set", by=ADMIN, name=name, value="100").endswith("`100`.")
    assert sam.get("/settings")["overrides"] == {name: 100}


def test_a_member_gets_their_link_in_private(discord):
    assert "/link/" in discord.slash("mymemory")
    assert Link.objects.get().member.key == str(SAM)
