"""Comparing a selector with other ways of moving the camera."""
