"""Addresses of the pages that oversee and configure a guild."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
