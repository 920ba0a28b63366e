"""The bytes that robots' own firmware takes: one codec for each, with no I/O and no clock."""
