"""How far a survey has come, and how long the rest will take."""

import time

from hairline.survey.survey import Done, Failed


class Progress:
    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self._last = time.monotonic()
        self._new, self._new_seconds = 0, 0.0

    def add(self, outcome: Done | Failed) -> None:
        """Photos that were done before take no time, and would make the rest look quick."""
        now = time.monotonic()
        self.done += 1
        if isinstance(outcome, Done) and outcome.is_new:
            self._new += 1
            self._new_seconds += now - self._last
        self._last = now

    @property
    def words(self) -> str:
        """Such as "12 of 2097, 25 min left"."""
        count = f"{self.done} of {self.total}"
        if not self._new or self.done == self.total:
            return count
        seconds = (self.total - self.done) * self._new_seconds / self._new
        left = f"{max(1, seconds):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
        return f"{count}, {left} left"
