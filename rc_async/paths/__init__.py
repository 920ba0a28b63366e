"""Paths from files."""
