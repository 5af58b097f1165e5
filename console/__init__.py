"""The Django project: settings, Celery app, pages, JSON API and commands."""

from console.celery import app as celery_app

__all__ = ["celery_app"]
