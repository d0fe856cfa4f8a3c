"""The Library screen, its pages and its dialogs."""
