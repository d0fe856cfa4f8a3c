"""Errors as users see them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class HairlineError(Exception):
    """Something that the user can put right. The message is one plain line that names the cause."""


class DiskError(HairlineError):
    """The command was right, but a file could not be used."""


class DamagedError(DiskError):
    """What Hairline stored is no longer as it was written."""

    def __init__(self, fault: str, remedy: str = "") -> None:
        super().__init__(f"{fault}. {remedy}" if remedy else fault)
        self.fault = fault


def cause_of(error: Exception) -> str:
    """One line for any error, so that no traceback reaches a user."""
    if isinstance(error, HairlineError):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory; close other programs, or use a smaller photo"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"a fault in Hairline; please report it: {type(error).__name__}: {' '.join(str(error).split())[:200]}"


@contextmanager
def naming(place: object) -> Iterator[None]:
    """An error then says where it lies."""
    try:
        yield
    except (HairlineError, OSError, MemoryError) as error:
        raise HairlineError(f"{place}: {cause_of(error)}") from error


def complain(message: object) -> None:
    print(message, file=sys.stderr)
