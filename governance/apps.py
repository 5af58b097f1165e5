from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        post_migrate.connect(self.protect_audit, sender=self)

    def protect_audit(self, **_: Any) -> None:
        from memories.ledger import guards

        guards.make_append_only(self.get_model("AuditEntry"))
