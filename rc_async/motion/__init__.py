"""Motion models: how each kind of vehicle answers its commands."""
