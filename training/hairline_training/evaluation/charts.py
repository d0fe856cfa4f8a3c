"""The plots of an evaluation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hairline_training.evaluation.results import CATEGORY_SCORES, Result, by_category
from hairline_training.plots import panels, plain

_DISTINCT_COLOURS = 10


def precision_recall(results: Mapping[str, Result]) -> Figure:
    folders = next(iter(results.values())).folders
    figure, axes = panels(len(folders), size=(5, 4.4))
    for panel, folder in zip(axes, folders, strict=True):
        for (name, result), colour in zip(results.items(), _colours(results), strict=True):
            group = result.folders[folder]
            _, precision, recall = group.curve.points()
            panel.plot(recall, precision, color=colour, label=plain(name))
            scores = group.tally.scores()
            panel.scatter(scores["pixel_recall"] or np.nan, scores["pixel_precision"] or np.nan, color=colour)
        panel.set(title=plain(folder), xlabel="pixel recall", ylabel="pixel precision", xlim=(0, 1), ylim=(0, 1))
    axes[0].legend(fontsize="small", title="A dot is the app's mask", ncols=len(results) // 16 + 1)
    return figure


def running_csi(results: Mapping[str, Result]) -> Figure:
    folders = next(iter(results.values())).folders
    figure, axes = panels(len(folders), size=(5, 4))
    for panel, (folder, group) in zip(axes, folders.items(), strict=True):
        counts = np.arange(1, len(group.photos) + 1)
        for (name, result), colour in zip(results.items(), _colours(results), strict=True):
            panel.plot(counts, result.folders[folder].running_csi(), color=colour, label=plain(name))
        empty = np.cumsum([each.tally.empty_csi for each in group.photos]) / counts
        panel.plot(counts, empty, "k--", label="empty mask")
        panel.set(title=plain(folder), xlabel="photos", ylabel="mean CSI so far")
    axes[0].legend(fontsize="small", ncols=len(results) // 16 + 1)
    return figure


def confusion(results: Mapping[str, Result]) -> Figure:
    figure, axes = panels(len(results))
    for panel, (name, result) in zip(axes, results.items(), strict=True):
        tally = result.whole.tally
        counts, scores = np.array(tally.confusion), tally.scores()
        shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
        _grid(panel, shares, [[f"{count:,}" for count in row] for row in counts])
        rates = "  ".join(f"{key.upper()} {rate:.3f}" for key in ("tpr", "tnr", "ppv", "npv") if (rate := scores[key]))
        panel.set_xticks((0, 1), ("found as crack", "as background"))
        panel.set_yticks((0, 1), ("crack", "background"))
        panel.set_title(plain(name))
        panel.set_xlabel(rates, fontsize="x-small")
    return figure


def csi_blocks(results: Mapping[str, Result]) -> Figure:
    figure, axes = panels(len(results))
    for panel, (name, result) in zip(axes, results.items(), strict=True):
        _grid(panel, result.whole.tally.csi_blocks / len(result.whole.photos))
        panel.set(title=plain(name), xlabel="each block's mean over the photos", xticks=[], yticks=[])
    return figure


def categories(results: Mapping[str, Result]) -> Figure:
    names = [plain(name) for name in next(iter(results.values())).categories]
    size = 2 + 0.07 * max(map(len, names)) + 0.6 * len(results), 2 + 0.3 * len(names) + 0.05 * max(map(len, results))
    figure, axes = panels(len(CATEGORY_SCORES), size=size)
    for panel, score in zip(axes, CATEGORY_SCORES, strict=True):
        columns = by_category(results, score)
        _grid(panel, np.array([list(column.values()) for column in columns.values()], float).T)
        panel.set_xticks(range(len(columns)), map(plain, columns), rotation=45, ha="right")
        panel.set_yticks(range(len(names)), names, fontsize="small")
        panel.set_title(score)
    return figure


def _grid(panel: Axes, shares: np.ndarray[Any, Any], words: Sequence[Sequence[str]] | None = None) -> None:
    panel.imshow(shares, "Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        text = words[row][column] if words else "-" if np.isnan(share) else f"{share:.2f}"
        panel.text(column, row, text, ha="center", va="center", size="small", color="w" if share > 0.6 else "k")


def _colours(results: Mapping[str, Result]) -> list[Any]:
    """So many models are a run's checkpoints, which a ramp keeps in order."""
    if len(results) > _DISTINCT_COLOURS:
        return list(colormaps["viridis"](np.linspace(0, 1, len(results))))
    return [f"C{number}" for number in range(len(results))]
