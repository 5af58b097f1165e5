"""One turn: recall, ask the model, check what it says, and remember both sides."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Annotated

from django.http import HttpRequest
from django.utils import timezone
from pydantic import StringConstraints

from console.proxy import addressing, recording
from console.proxy.errors import ProxyError
from console.proxy.prompt import Json, Prompt
from console.proxy.reply import Reply
from governance import conversation
from governance.access import actors, key_scope
from governance.models import ApiKey
from memories.inputs import MAX_TEXT
from memories.privacy import presend
from memories.scope import Scope

MessageId = Annotated[str, StringConstraints(pattern=r"^[^\x00]{1,160}$")]  # the reply's is longer
LONG_AGO = datetime.min.replace(tzinfo=UTC)
# It cannot say what was wrong: that would put the withheld words in the prompt.
SECOND_THOUGHTS = (
    "[NOTE: Your first reply was not sent, because it held a private or outdated detail, or a "
    "credential. Reply again, with no personal detail beyond what this message gives you.]"
)
WITHHELD = (
    "The model's reply was not sent: twice it held something that may not be said in this room, "
    "a fact that has been corrected, or a credential."
)


class Exchange:
    def __init__(self, request: HttpRequest, key: ApiKey) -> None:
        self.asked_at = timezone.now()
        self.actor, self.prompt = actors.of_key(key), Prompt.read(request.body)
        self.message_id = key_scope.header(request.headers, "Message-Id", MessageId)
        self.key, self.named = key, addressing.named_by(request, self.prompt)
        scope = self._scope()
        # The client sends its own history, so the window would only repeat it.
        self.recall = conversation.recall(self.actor, scope, self.prompt.said, with_window=False)

    @property
    def can_flow(self) -> bool:
        """Whether nothing is withheld here, so that a stream need not wait for the check."""
        return not self._check().guards_anything

    def checked(self, ask: Callable[[Json], Iterable[Json]]) -> list[Json]:
        """The pieces of an answer that may be sent. The model has two tries."""
        for note in ("", SECOND_THOUGHTS):
            pieces = list(ask(self.prompt.with_memory(self.recall, note)))
            reply, check = Reply(pieces), self._check()
            if not any(check.findings(draft) for draft in reply.drafts()):
                self.record(reply)
                return pieces
        self.record(Reply())
        raise ProxyError(422, WITHHELD, code="reply_withheld")

    def record(self, reply: Reply) -> None:
        recording.record(
            self.actor,
            self._scope(),
            self.prompt,
            reply.spoken,
            asked_at=self.asked_at,
            recall_id=self.recall.id,
            message_id=self.message_id,
        )

    def _scope(self) -> Scope:
        """Read afresh each time: much can change while a model writes."""
        return key_scope.resolve(self.key, self.named)

    def _check(self) -> presend.Check:
        check = conversation.check(self.actor, self._scope())
        earlier = "\n".join(one.text for one in self.prompt.history if one.role == "user")
        # Said in this room, so it may be said back; but not said since any correction.
        check.hear(earlier[-MAX_TEXT:], LONG_AGO)
        check.hear(self.prompt.said, self.asked_at)
        return check
