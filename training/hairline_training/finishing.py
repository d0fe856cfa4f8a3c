"""A trained generator to its files: filter and threshold chosen, and where it came from written down."""

import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hairline import __version__
from hairline.detection.confidence import Calibration
from hairline.detection.description import Description
from hairline.detection.model import load_model
from hairline_training.calibration import best_threshold, calibrated_weights
from hairline_training.data.folders import LabelledPhoto
from hairline_training.data.terms import learnt_from
from hairline_training.evaluation.scoring import score
from hairline_training.evaluation.tables import score_table
from hairline_training.export import as_model, as_onnx, save
from hairline_training.int8 import in_int8, with_float_graph
from hairline_training.networks.guided_filter import GuidedFilter
from hairline_training.networks.layers import Generator
from hairline_training.recipe import Recipe
from hairline_training.run import Run
from hairline_training.run_files import MODEL, UNFILTERED, WEIGHTS
from hairline_training.weights import Start, save_weights


def describe(
    name: str, recipe: Recipe, generator: Generator, photos: Sequence[LabelledPhoto], start: Start[Description] | None
) -> Description:
    detection = recipe.detection
    sets, non_commercial = learnt_from(photos, start.description if start else None)
    calibration = start.description.calibration if start else Calibration()
    return Description(
        summary=recipe.description,
        tile_px=detection.tile_px,
        margin_px=detection.margin_px,
        size_multiple_px=1 if detection.resize_px else generator.size_multiple,
        scale_weights=list(detection.scale_weights),
        threshold=detection.threshold,
        recipe=name,
        steps=0,
        data=sets,
        non_commercial=non_commercial,
        commit=commit(),
        calibration=replace(calibration, counted_from=detection.counted_from, found_from=detection.found_from),
    )


def finish(
    run: Run, description: Description, validation: Sequence[LabelledPhoto], start: Start[Description] | None
) -> None:
    refine, path = None, run.out / MODEL
    if run.recipe.generator.guided_filter:
        _write_model(run, description, validation, None, run.out / UNFILTERED)
        refine = run.probe.best_filter(run.generator)
        print(f"Guided filter: cut {refine.cut}, radius {refine.radius_px} px, epsilon {refine.epsilon}")
    description = _write_model(run, description, validation, refine, path)
    save_weights(run.generator, run.recipe.generator, description, run.out / WEIGHTS)
    if start and validation:
        models = {"before": start.model, "after": str(path)}
        print(f"On {len(validation)} photos that this run did not train on:")
        print(score_table({name: score(load_model(model), validation).scores() for name, model in models.items()}))


def _write_model(
    run: Run, description: Description, validation: Sequence[LabelledPhoto], refine: GuidedFilter | None, path: Path
) -> Description:
    detection = run.recipe.detection
    graph = as_onnx(run.generator, detection, refine)
    if detection.int8:
        graph = with_float_graph(in_int8(graph, run.batches))
    if validation and detection.chosen_by != "recipe":
        threshold = best_threshold(as_model(graph, description), validation, detection.chosen_by)
        description = replace(description, threshold=threshold)
    if validation:
        weights = calibrated_weights(as_model(graph, description), validation)
        description = replace(description, calibration=replace(description.calibration, weights=weights))
    save(graph, description, path)
    print(f"Wrote {path}, threshold {description.threshold}")
    return description


def commit() -> str:
    """The code's commit in a checkout, else its version."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return __version__
    return subprocess.run(
        ["git", "describe", "--always", "--dirty"], cwd=root, capture_output=True, text=True
    ).stdout.strip()
