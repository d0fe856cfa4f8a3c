"""Surfaces: many photos placed in one plane, with each crack counted once."""
