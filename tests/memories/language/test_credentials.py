import pytest

from memories.privacy.sensitivity import credential_spans


def secrets_in(text):
    return [text[start:end] for start, end in credential_spans(text)]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("My password is hunter2.", "hunter2"),
        ("my passwords hunter2", "hunter2"),
        ("hunter2 is my password", "hunter2"),
        ("my password for netflix is tulip", "tulip"),
        ('the wifi password is "blue moon 42"', "blue moon 42"),
        ("my seed phrase is apple river stone moon", "apple river stone moon"),
        ("DB_PASSWORD=letmein", "letmein"),
        ("my pin is 4412", "4412"),
        ("my locker code is 4412", "4412"),
        ("try sk-abc123def456ghi789jkl", "sk-abc123def456ghi789jkl"),
        ("postgres://bob:pa55@db/x", "pa55"),
        ("my card is 4111 1111 1111 1111", "4111 1111 1111 1111"),
    ],
)
def test_the_secret_itself_is_found(text, secret):
    assert secrets_in(text) == [secret]


def test_secrets_come_in_order_and_each_once():
    text = "pin: 4412 and my api key is sk-abc123def456ghi789jkl"
    assert secrets_in(text) == ["4412", "sk-abc123def456ghi789jkl"]


def test_a_private_key_is_found_whole():
    key = "-----BEGIN RSA PRIVATE KEY-----\nnot a real key\n-----END RSA PRIVATE KEY-----"
    assert secrets_in(f"here: {key} thanks") == [key]


@pytest.mark.parametrize(
    "text",
    [
        "i forgot my password",
        "my password is too short",
        "my password was stolen",
        "i use a password manager",
        "pin that message",
        "the secret is patience",
        "order 4111 1111 1111 1112",
        "<@411111111111111111>",
    ],
)
def test_talk_about_secrets_holds_none(text):
    assert secrets_in(text) == []
