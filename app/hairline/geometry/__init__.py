"""Polylines, skeletons, connected components and homographies."""
