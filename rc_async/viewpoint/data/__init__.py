"""Scenes, and what a detector finds in each of their views."""
