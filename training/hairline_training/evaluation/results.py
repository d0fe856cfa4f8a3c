"""Several models' scores on the same photos, as tables and as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hairline_training.data.folders import LabelledPhoto
from hairline_training.evaluation.scoring import Group
from hairline_training.evaluation.tables import score_table

WORST = 12
CATEGORY_SCORES = ("csi", "line_f1")


@dataclass(frozen=True)
class Result:
    source: str  # as `load_model` takes it
    threshold: float
    whole: Group
    folders: dict[str, Group]
    categories: dict[str, Group]

    @classmethod
    def of(cls, source: str, threshold: float, whole: Group, categories: Mapping[LabelledPhoto, str]) -> "Result":
        folders = whole.split(lambda photo: photo.folder_name)
        return cls(source, threshold, whole, folders, whole.split(categories.__getitem__))


def by_category(results: Mapping[str, Result], score: str) -> dict[str, dict[str, float | None]]:
    """A column for each model. CSI gets one for the empty mask too, which it flatters."""
    columns = {name: (result, score) for name, result in results.items()}
    if score == "csi":
        columns["empty mask"] = next(iter(results.values())), "empty_mask_csi"
    return {
        name: {category: group.tally.scores()[key] for category, group in result.categories.items()}
        for name, (result, key) in columns.items()
    }


def as_tables(results: Mapping[str, Result]) -> str:
    (name, first), *others = results.items()
    if others:
        tables = {
            folder: {
                name: {"threshold": each.threshold, **each.folders[folder].scores()} for name, each in results.items()
            }
            for folder in first.folders
        }
    else:
        tables = {f"{name} at threshold {first.threshold}": {key: each.scores() for key, each in first.folders.items()}}
    if len(first.categories) > len(first.folders):
        tables |= {f"{score} by category": by_category(results, score) for score in CATEGORY_SCORES}
    return "\n\n".join(f"{title}\n{score_table(columns)}" for title, columns in tables.items())


def as_json(results: Mapping[str, Result]) -> str:
    models = {
        name: {
            "threshold": result.threshold,
            "folders": {folder: _in_full(group) for folder, group in result.folders.items()},
            "categories": {category: group.scores() for category, group in result.categories.items()},
            "worst": [f"{each.photo.folder_name}/{each.photo.name}" for each in result.whole.worst(WORST)],
        }
        for name, result in results.items()
    }
    return json.dumps({"format": 1, "models": models}, indent=1)


def _in_full(group: Group) -> dict[str, Any]:
    curve = zip(("threshold", "precision", "recall"), group.curve.points(), strict=True)
    return {
        **group.scores(),
        "confusion": group.tally.confusion,
        "csi_blocks": (group.tally.csi_blocks / len(group.photos)).tolist(),
        "csi_running_mean": group.running_csi(),
        "curve": {name: values.round(5).tolist() for name, values in curve},
    }
