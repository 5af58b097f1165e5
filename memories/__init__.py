"""The memory itself: ledger, writeback, extraction, recall, exposure and fragments."""
