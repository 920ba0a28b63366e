"""What a controller is asked to follow: a pose, a path, a moving target or a velocity. All are on the floor."""
