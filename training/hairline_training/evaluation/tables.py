"""Scores as text."""

from collections.abc import Mapping


def score_table(columns: Mapping[str, Mapping[str, float | None]]) -> str:
    """A column for each name, and a row for each score."""
    rows = list(dict.fromkeys(row for scores in columns.values() for row in scores))
    indent = max(map(len, rows))
    lines = ["  ".join([" " * indent, *(f"{name:>7}" for name in columns)])]
    for row in rows:
        cells = (f"{_cell(scores.get(row)):>{max(7, len(name))}}" for name, scores in columns.items())
        lines.append("  ".join([row.ljust(indent), *cells]))
    return "\n".join(lines)


def _cell(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"
