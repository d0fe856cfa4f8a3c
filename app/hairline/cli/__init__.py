"""The command `hairline`, with a file for each group of commands."""
