"""Reading and writing files without losing what is there."""
