"""Admitting or refusing proposals, and keeping what is admitted consistent."""
