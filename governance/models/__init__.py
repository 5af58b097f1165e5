from governance.models.access import ApiKey, Link, Membership
from governance.models.imports import Import, SkippedRow
from governance.models.records import AuditEntry, Erasure

__all__ = ["ApiKey", "AuditEntry", "Erasure", "Import", "Link", "Membership", "SkippedRow"]
