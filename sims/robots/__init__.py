"""Robots' own firmware, simulated at the byte level. It shares no code with the codecs that drive it."""
