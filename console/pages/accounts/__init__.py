"""Signing in, with django-allauth, and the pages about accounts."""
