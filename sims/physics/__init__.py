"""Vehicles with wheel physics, in MuJoCo. Only `body` needs the `physics` extra."""
