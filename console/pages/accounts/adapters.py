"""Where django-allauth asks how this site behaves."""

import base64
import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from governance.access import accounts

FRESH_SECONDS = 600  # for this long after signing in, no one is asked to confirm who they are
# By the name of allauth's template. The others, such as "signed in", go without saying.
NOTICES = {
    "account/messages/password_changed.txt": "Your password is changed.",
    "mfa/messages/totp_activated.txt": "Your second factor is on.",
    "mfa/messages/totp_deactivated.txt": "Your second factor is off.",
    "mfa/messages/recovery_codes_generated.txt": "The earlier codes no longer work.",
    "socialaccount/messages/account_connected.txt": "Connected. You can sign in with it now.",
    "socialaccount/messages/account_connected_updated.txt": "That was connected already.",
    "socialaccount/messages/account_connected_other.txt": "That belongs to another account here.",
    "socialaccount/messages/account_disconnected.txt": "Disconnected.",
}


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "That is not the username and password of an account.",
        "too_many_login_attempts": "There have been too many wrong attempts. Try again later.",
    }

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session["signed_in_at"] = time.time()

    def is_reauthentication_required(self, **options: Any) -> bool:
        is_fresh = time.time() - self.request.session.get("signed_in_at", 0) < FRESH_SECONDS
        # An account that only has a provider has nothing here to confirm with.
        can_confirm = bool(self.get_reauthentication_methods(self.request.user))
        return can_confirm and not is_fresh and super().is_reauthentication_required(**options)

    def add_message(
        self, request: HttpRequest, level: int, template: str, *_: Any, **__: Any
    ) -> None:
        if template in NOTICES:
            messages.add_message(request, level, NOTICES[template])


class SecondFactorAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, or has been used already.",
        "cannot_delete_authenticator": "The owner requires a second factor of every account.",
    }

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not accounts.requires_second_factor()

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return _cipher().decrypt(encrypted_text).decode()


def _cipher() -> Fernet:
    """From the ledger's key, which a restore needs and a backup does not hold."""
    key = salted_hmac("second factor", "", settings.LEDGER_KEY, algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))
