from confidante_client.models import Plan


class ConfidanteError(Exception):
    """Its message never quotes remembered text."""


class RefusedError(ConfidanteError):
    """The request was at fault, and sending it again will not help."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return self.detail


class StalePlanError(RefusedError):
    """The act would no longer do what its preview showed, and did nothing. `now` is its plan."""

    now: Plan


class UnavailableError(ConfidanteError):
    """No answer, or a failure of the server's, after every retry that was safe."""


class ReplyWithheldError(ConfidanteError):
    """Each draft of a turn said what it should not. None of them was stored."""


class IgnoredFieldWarning(UserWarning):
    """The server did not know a field of the request."""
