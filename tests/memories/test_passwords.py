import pytest

from memories.privacy.credentials import credential_spans, is_awaited_credential

# The secret stands between ⟦ and ⟧.
GIVEN = [
    "mi contraseña es ⟦Gato#4471⟧",
    "mi contraseña de Netflix es ⟦gato4471⟧, no la compartas",
    "la contraseña de Windows11 es ⟦Gato#4471⟧",
    "⟦Gato#4471⟧ es mi contraseña",
    "cambié mi clave a ⟦perroverdeloco⟧",
    "MI CONTRASEÑA:\n⟦Gato#4471⟧",
    "contraseña:⟦Gato#4471⟧",
    "mi PIN es ⟦4471⟧",
    "mon mot de passe c'est « ⟦lune de miel⟧ »",
    "mdp wifi : ⟦Lune_2291⟧",
    "Mein WLAN-Passwort lautet ⟦Katze!2291⟧.",
    "la mia password è ⟦Gatto!77⟧",
    "minha senha do banco é ⟦884412⟧",
    "мой пароль от почты ⟦Кошка#4471⟧",
    "пароль — ⟦qwertyuiop⟧",
    "moje hasło to ⟦Kot$9981⟧",
    "şifrem ⟦Kedi.4471⟧ sakın unutma",
    "ŞİFREM ⟦Kedi4471⟧",
    "kata sandi saya ⟦Kucing123⟧",
    "mật khẩu của tôi là ⟦Meo@4471⟧",
    "パスワードは⟦Neko#4471⟧です",
    "暗証番号は⟦４４７１⟧だよ",
    "내 비밀번호는 ⟦Goyang!92⟧야",
    "我的wifi密码是⟦mao4471abc⟧，别告诉别人",
    "我的密码⟦Mao#4471⟧",
    "كلمة السر الخاصة بي هي ⟦Qitt#4471⟧",
    "मेरा पासवर्ड ⟦Billi@4471⟧ है",
    "मेरा पिन ⟦4471⟧ है",
    "รหัสผ่านของฉันคือ ⟦Maew#4471⟧",
    "salasanani on ⟦Kissa#4471⟧",
]
NOT_GIVEN = [
    "RTX4070",
    "me compré una RTX4070",
    "olvidé mi contraseña",
    "olvidé mi contraseña, pero mi RTX4070 ya llegó",
    "olvidé la contraseña de Windows11",
    "mi contraseña es demasiado larga",
    "cambié mi contraseña en 2023",
    "la clave es practicar todos los días",
    "la clave del examen es a las 10:30",
    "la contraseña llega a ana92@example.com",
    "mon mot de passe doit avoir 12 caractères",
    "mein Passwort ist ziemlich sicher",
    "забыл пароль от iPhone15",
    "RTX4070のパスワードを忘れた",
    "비밀번호를 잊어버렸어",
    "我忘了密码",
    "pin the RTX4070 review please",
    "can you pin message 48213 for me",
    "reset your password at https://example.com/reset?id=4471",
    "spinning my RTX4070 fans",
]


@pytest.mark.parametrize("marked", GIVEN)
def test_a_password_is_found_in_any_language(marked):
    text = marked.replace("⟦", "").replace("⟧", "")
    assert credential_spans(text) == [(marked.index("⟦"), marked.index("⟧") - 1)]


@pytest.mark.parametrize("text", NOT_GIVEN)
def test_a_shape_or_a_label_alone_is_no_password(text):
    assert credential_spans(text) == []


@pytest.mark.parametrize(
    ("before", "answer", "expected"),
    [
        ("¿Cuál es tu contraseña?", "Gato#4471", True),
        ("パスワードは？", "4471", True),
        ("mein Passwort ist", "Katze!2291", True),
        ("¿Qué tarjeta tienes?", "RTX4070", False),
    ],
)
def test_a_bare_answer_is_a_password_if_one_was_asked_for(before, answer, expected):
    assert is_awaited_credential(answer, lambda: before) == expected
