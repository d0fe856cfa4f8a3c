"""Two photos of one spot: their alignment, and what has changed between them."""
