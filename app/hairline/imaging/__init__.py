"""Photos and masks: from a file to pixels, and back."""
