"""Every feature timed beside its peer, on Linux with the `test` extra: `python -m benchmarks [AREA...]`."""
