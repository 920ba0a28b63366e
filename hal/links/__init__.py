"""Byte pipes to a vehicle: serial, Bluetooth Low Energy, TCP and WebSocket."""
