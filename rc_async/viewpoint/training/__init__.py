"""Training the detector and the selector."""
