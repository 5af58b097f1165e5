from governance.models.access import ApiKey, Link, Membership
from governance.models.records import AuditEntry, Erasure

__all__ = ["ApiKey", "AuditEntry", "Erasure", "Link", "Membership"]
