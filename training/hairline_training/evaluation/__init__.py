"""Scores models on labelled photos, and reports on them."""
