"""`hairline-train evaluate`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.detection.model import finds_areas, load_area_model, load_model, shipped_models
from hairline_training import run_files
from hairline_training.areas.labels import read_marked
from hairline_training.areas.scoring import scores_by_set
from hairline_training.data.folders import Data, check_labelled, find_unlabelled
from hairline_training.evaluation import charts
from hairline_training.evaluation.categories import as_listed, by_name
from hairline_training.evaluation.results import Result, as_json, as_tables
from hairline_training.evaluation.scoring import score
from hairline_training.evaluation.tables import score_table
from hairline_training.evaluation.worst import worst_sheet
from hairline_training.plots import save_figure


def evaluate(
    models: Sequence[str],
    provider: str,
    data: Data,
    split: str,
    listing: str | None,
    out: Path | None,
    in_json: bool,
) -> None:
    sources = _named(models)
    if any(map(finds_areas, sources.values())):
        _evaluate_areas(sources, data, split, out, in_json)
        return
    photos = data.labelled(split)
    if not photos:
        raise HairlineError(f"--data holds no photos to score: it needs images/ and masks/, or {split}/ with both")
    categories = as_listed(listing, photos) if listing else by_name(photos)
    # Loaded twice, so that a fault is named at once and yet a run's checkpoints are not all in memory.
    thresholds = {name: load_model(source, "cpu").description.threshold for name, source in sources.items()}
    check_labelled(list(categories))
    results = {
        name: Result.of(source, thresholds[name], score(load_model(source, provider), list(categories)), categories)
        for name, source in sources.items()
    }
    print(as_json(results) if in_json else as_tables(results))
    if out:
        _write(results, provider, out)


def _evaluate_areas(sources: Mapping[str, str], data: Data, split: str, out: Path | None, in_json: bool) -> None:
    models = {name: load_area_model(source) for name, source in sources.items()}
    if not (photos := find_unlabelled(data.roots, split)):
        raise HairlineError(f"--data holds no photos to score: it needs images/ and defects/, or {split}/ with both")
    marked = read_marked(photos, max(model.description.read_px for model in models.values()))
    scores = {name: scores_by_set(model, marked) for name, model in models.items()}
    tables = "\n\n".join(f"{name}\n{score_table(by_set)}" for name, by_set in scores.items())
    print(json.dumps(scores, indent=2) if in_json else tables)
    if out:
        atomic_write(out / "scores.txt", tables.encode())
        atomic_write(out / "scores.json", json.dumps(scores, indent=2).encode())


def _named(models: Sequence[str]) -> dict[str, str]:
    """A short name for each model, and for each checkpoint of a run."""
    named: dict[str, str] = {}
    for model in models:
        if Path(model).is_dir() and model not in shipped_models():
            if not (checkpoints := run_files.checkpoints_of(Path(model))):
                raise HairlineError(f"{model}: a folder, but not a run with checkpoints")
            named |= {
                f"{model}@{step}" if len(models) > 1 else str(step): str(path) for step, path in checkpoints.items()
            }
        else:
            named[model] = model
    return named


def _write(results: Mapping[str, Result], provider: str, out: Path) -> None:
    atomic_write(out / "scores.txt", as_tables(results).encode())
    atomic_write(out / "scores.json", as_json(results).encode())
    for chart in (charts.precision_recall, charts.running_csi, charts.confusion, charts.csi_blocks, charts.categories):
        save_figure(chart(results), out / f"{chart.__name__.replace('_', '-')}.png")
    for number, (name, result) in enumerate(results.items(), start=1):
        sheet = worst_sheet(name, load_model(result.source, provider), result.whole)
        save_figure(sheet, out / (f"worst-{number}.png" if len(results) > 1 else "worst.png"))
