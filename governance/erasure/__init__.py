"""Destroying what was remembered, and proving it."""
