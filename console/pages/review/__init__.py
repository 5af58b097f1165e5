"""Review queues, the recall inspector, extraction runs, erasures and the audit log."""
