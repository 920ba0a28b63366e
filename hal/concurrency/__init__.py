"""Helpers for the event loop: timers, worker threads, and opening devices together."""
