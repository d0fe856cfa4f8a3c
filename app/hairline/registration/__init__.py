"""Finds which point of one photo is which of another."""
