"""What a controller follows on the floor: a pose, a path, a moving target or a velocity."""
