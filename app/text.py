"""Text that came from outside."""

import unicodedata


def storable(text: str) -> str:
    """A file's name can hold bytes that are no text."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode()).replace("\0", "")
