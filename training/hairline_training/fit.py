"""A recipe and photos to a model file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import torch
from lightning_fabric import Fabric

from hairline.core.errors import HairlineError
from hairline.detection.description import Description
from hairline.detection.model import load_model
from hairline_training.areas.fit import fit_areas
from hairline_training.areas.labels import has_marks
from hairline_training.data.batches import group_by_source, split_off_sound
from hairline_training.data.folders import Data, LabelledPhoto, check_labelled, find_unlabelled
from hairline_training.data.supply import training_batches
from hairline_training.data.terms import allowing_commercial_use
from hairline_training.devices import launch
from hairline_training.finishing import describe, finish
from hairline_training.labelling import with_labels_in, write_labels
from hairline_training.networks.choice import build_generator
from hairline_training.networks.layers import Generator
from hairline_training.probe import Probe
from hairline_training.recipe import Recipe, read_recipe
from hairline_training.run import Run
from hairline_training.run_files import AREAS_RUN, MODEL
from hairline_training.weights import Start, read_start

_HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class _Job:
    name: str
    recipe: Recipe
    start: Start[Description] | None
    generator: Generator
    out: Path


def fit(
    recipe_name: str,
    data: Data,
    out: Path,
    steps: int | None,
    start_from: str | None,
    devices: int,
    nodes: int,
    precision: str | None,
) -> None:
    recipe, fabric = read_recipe(recipe_name), cache(partial(launch, devices, nodes, precision))
    if recipe.areas:
        fit_areas(recipe_name, data, out, steps, start_from, fabric)
        return
    has_areas = bool(recipe.areas_recipe) and any(map(has_marks, find_unlabelled(data.roots)))
    if not has_areas or check_labelled(data.labelled("train")):
        _fit_cracks(recipe_name, data, out, steps, start_from, fabric)
    if recipe.areas_recipe and has_areas:
        earlier = Path(start_from or "", AREAS_RUN)
        fit_areas(
            recipe.areas_recipe,
            data,
            out / AREAS_RUN,
            steps,
            str(earlier) if start_from and earlier.is_dir() else None,
            fabric,
        )


def _fit_cracks(
    recipe_name: str, data: Data, out: Path, steps: int | None, start_from: str | None, launched: Callable[[], Fabric]
) -> None:
    job = _prepare(recipe_name, start_from, out)
    labeller = _prepare(job.recipe.labeller, None, out / "labeller") if job.recipe.labeller else None
    if labeller and not labeller.recipe.painter:
        raise HairlineError(f"{recipe_name}: labeller: must be a recipe with a [painter]")
    photos, validation = _split(job, data)
    fabric = launched()
    if labeller:
        _make(fabric, labeller, photos, validation, steps)
        cracked, sound = split_off_sound(job.recipe, photos)
        cracked = with_labels_in(out / "labels", cracked)
        if fabric.is_global_zero:
            write_labels(load_model(str(labeller.out / MODEL)), cracked)
        fabric.barrier()
        photos = cracked + sound
    _make(fabric, job, photos, validation, steps)


def _prepare(recipe_name: str, start_from: str | None, out: Path) -> _Job:
    recipe = read_recipe(recipe_name)
    start_from = start_from or recipe.start_from
    start = read_start(start_from, Description, out) if start_from else None
    recipe = recipe.model_copy(
        update={"start_from": start_from, "generator": start.plan if start else recipe.generator}
    )
    Fabric.seed_everything(recipe.seed, verbose=False)
    generator, detection = build_generator(recipe.generator), recipe.detection
    if start:
        generator.load_state_dict(start.tensors)
    multiple = generator.size_multiple
    for key, size_px in (("crops.size_px", recipe.crops.size_px), ("detection.resize_px", detection.resize_px or 0)):
        if size_px % multiple:
            raise HairlineError(f"{recipe_name}: {key} must be a multiple of {multiple}")
    if recipe.teacher and recipe.losses.distillation:
        with torch.device("meta"):
            teachers_multiple = build_generator(recipe.teacher).size_multiple
        if recipe.crops.size_px % teachers_multiple:
            raise HairlineError(f"{recipe_name}: its teacher needs crops of a multiple of {teachers_multiple} px")
    if detection.tile_px < 2 * detection.margin_px + multiple:
        raise HairlineError(f"{recipe_name}: detection.tile_px leaves no room between its margins")
    return _Job(Path(recipe_name).stem, recipe, start, generator, out)


def _split(job: _Job, data: Data) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """To train on, and to choose and score on."""
    recipe = job.recipe
    photos = data.labelled("train") if recipe.reads_labels else find_unlabelled(data.roots)
    validation = data.labelled("val", or_unsplit=False)
    if recipe.commercial_only:
        photos, validation = allowing_commercial_use(photos, validation)
    if not photos:
        needed = "images/ and masks/, or train/ with both" if recipe.reads_labels else "images/, or train/images/"
        raise HairlineError(f"--data holds no photos to train on: it needs {needed}")
    if recipe.reads_labels and not validation and (job.start or recipe.schedule.patience):
        # The last by name, and not every fifth, because neighbours tend to show one place.
        kept = len(photos) - len(photos) // _HELD_OUT_ONE_IN
        photos, validation = photos[:kept], photos[kept:]
    group_by_source(recipe, [*photos, *validation])
    if not check_labelled(validation):
        # Every threshold would score the same on it.
        validation = []
    if not check_labelled(photos) and recipe.reads_labels:
        raise HairlineError("no mask in --data marks a crack: a crack must differ in colour from the background")
    return photos, validation


def _make(
    fabric: Fabric, job: _Job, photos: list[LabelledPhoto], validation: list[LabelledPhoto], steps: int | None
) -> None:
    recipe = job.recipe.in_steps(len(photos), steps)
    run = Run(
        fabric,
        recipe,
        job.generator,
        training_batches(recipe, photos, fabric.global_rank, fabric.world_size),
        job.out,
        describe(job.name, recipe, job.generator, photos, job.start),
        Probe(recipe, validation or split_off_sound(recipe, photos)[0] or photos),
        bool(validation),
    )
    description = replace(run.description, steps=run.train() + (job.start.description.steps if job.start else 0))
    if fabric.is_global_zero:
        finish(run, description, validation, job.start)
