import hashlib
import secrets


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest_of(token: str) -> str:
    """A token is too random to guess, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
