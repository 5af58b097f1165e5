"""The HTMX console, and the member's own page."""
