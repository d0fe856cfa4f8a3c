"""Scores as text."""

from collections.abc import Mapping


def score_table(columns: Mapping[str, Mapping[str, float | None]]) -> str:
    """A column for each name, and a row for each score."""
    lines = ["  ".join([f"{'':16}", *(f"{name:>10}" for name in columns)])]
    for score in next(iter(columns.values())):
        cells = (f"{_cell(scores[score]):>{max(10, len(name))}}" for name, scores in columns.items())
        lines.append("  ".join([f"{score:16}", *cells]))
    return "\n".join(lines)


def _cell(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"
