"""Refusals. Each message is safe to show to whoever asked, and never quotes remembered text."""


class RefusedError(Exception):
    status = 422


class InvalidError(RefusedError):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}")
        self.field = field
        self.cause = cause


class ForbiddenError(RefusedError):
    status = 403


class NotFoundError(RefusedError):
    status = 404


class ConflictError(RefusedError):
    status = 409
