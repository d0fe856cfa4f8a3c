"""Plumbing that every layer uses: errors, array types, typed values, text and files."""
