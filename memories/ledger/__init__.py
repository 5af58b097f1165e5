"""The one writer of memories: every change is a chained event, stored with its projections."""
