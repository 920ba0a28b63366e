"""The program's dealings with the operating system: signals and the systemd watchdog."""
