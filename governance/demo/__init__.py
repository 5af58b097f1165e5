"""A fictional community, so that a new installation has something on every page."""

from governance.demo.loading import is_loaded, load, loaded, remove

__all__ = ["is_loaded", "load", "loaded", "remove"]
