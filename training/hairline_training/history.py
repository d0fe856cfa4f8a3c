"""A run's losses over time, as a table and as curves."""

from pathlib import Path

from hairline.core.files import atomic_write
from hairline_training.plots import panels, save_figure

History = dict[str, dict[int, float]]  # each loss, by step


def write_history(history: History, out: Path) -> None:
    steps = sorted({step for values in history.values() for step in values})
    rows = ([str(step), *(f"{each[step]:.5g}" if step in each else "" for each in history.values())] for step in steps)
    atomic_write(out / "losses.csv", "".join(",".join(row) + "\n" for row in [["step", *history], *rows]).encode())
    figure, axes = panels(len(history))
    for panel, (name, values) in zip(axes, history.items(), strict=True):
        panel.plot(list(values), list(values.values()), marker=".", markersize=3, linewidth=1)
        panel.set(title=name, xlabel="step")
    save_figure(figure, out / "losses.png")
