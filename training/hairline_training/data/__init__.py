"""Labelled photos, and the crops that a run learns from."""
