"""The addresses that name devices: loading a backend from one, and hiding its secrets."""
