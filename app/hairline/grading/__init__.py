"""Width limits, and the figures and grades of a result under them."""
