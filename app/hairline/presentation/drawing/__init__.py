"""Pictures of a result, the same on screen and in files."""
