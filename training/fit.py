"""A recipe and labelled photos to a model file."""

import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from lightning_fabric import Fabric
from lightning_fabric.loggers import CSVLogger
from lightning_fabric.strategies import DDPStrategy

from app import __version__
from app.detection.model import load_model
from app.errors import HairlineError
from training.data.crops import CropBatches, group_by_source
from training.data.folders import LabelledPhoto, check_labelled, find_labelled
from training.evaluation import best_threshold, evaluate
from training.export import as_onnx, describe, in_int8, save
from training.recipe import read_recipe
from training.run import train
from training.scores import Tally
from training.tables import score_table
from training.weights import IN_RUN, read_start, save_weights

_CALIBRATION_BATCHES = 8
_HELD_OUT_ONE_IN = 5


def fit(
    recipe_name: str,
    data: Sequence[Path],
    out: Path,
    steps: int | None,
    start_from: str | None,
    devices: int,
    precision: str | None,
) -> None:
    recipe, commit = read_recipe(recipe_name), _commit()
    recipe = recipe.model_copy(update={"start_from": start_from or recipe.start_from})
    start = read_start(recipe.start_from) if recipe.start_from else None
    if start and Path(start.model).resolve().parent == out.resolve():
        raise HairlineError("--out is the run to start from, whose model would be lost: give a new folder")
    photos, validation = _split(data, needs_validation=start is not None)
    sources = group_by_source(recipe, photos)

    fabric = Fabric(
        devices=devices,
        # Each process's batch statistics are as good as the first one's, and sending them costs time.
        strategy=DDPStrategy(forward_sync_buffers=False) if devices > 1 else "auto",
        precision=precision or _fastest_precision(),  # type: ignore[arg-type]
        loggers=CSVLogger(out, "losses", flush_logs_every_n_steps=1),
    )
    fabric.launch()
    crops = CropBatches(recipe, photos, fabric.global_rank, fabric.world_size)
    generator, done = train(fabric, recipe, crops, out, steps or recipe.schedule.steps, start)
    if not fabric.is_global_zero:
        return

    description = replace(
        describe(recipe, generator),
        recipe=Path(recipe_name).stem,
        steps=done,
        data=sorted({photo.set_name for photo in photos}.union(start.description.data if start else ())),
        non_commercial=any(source.non_commercial for source in sources)
        or bool(start and start.description.non_commercial),
        commit=commit,
    )
    path = out / "model.onnx"
    model = as_onnx(generator)
    if recipe.detection.int8:
        model = in_int8(model, (crops[step][0] for step in range(_CALIBRATION_BATCHES)))
    save(model, description, path)
    if validation:
        description = replace(description, threshold=best_threshold(load_model(str(path)), validation))
        save(model, description, path)
    save_weights(generator, description, out / IN_RUN)
    if start and validation:
        models = {"before": load_model(start.model), "after": load_model(str(path))}
        pooled = {name: sum(evaluate(model, validation).values(), Tally()) for name, model in models.items()}
        print(f"On {len(validation)} photos that this run did not train on:")
        print(score_table({name: tally.scores() for name, tally in pooled.items()}))
    print(f"Wrote {path}, threshold {description.threshold}")


def _split(data: Sequence[Path], *, needs_validation: bool) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """To train on, and to choose the threshold and score on."""
    photos, validation = find_labelled(data, "train"), find_labelled(data, "val", or_unsplit=False)
    if not photos:
        raise HairlineError("--data holds no photos to train on: it needs images/ and masks/, or train/ with both")
    if needs_validation and not validation:
        # The last by name, and not every fifth, because neighbours tend to show one place.
        kept = len(photos) - len(photos) // _HELD_OUT_ONE_IN
        photos, validation = photos[:kept], photos[kept:]
    check_labelled(validation)
    if not check_labelled(photos):
        raise HairlineError("no mask in --data marks a crack: a crack must differ in colour from the background")
    return photos, validation


def _fastest_precision() -> str:
    """Where the processor has to emulate bf16, it is many times slower than full precision."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "bf16-mixed" if native else "32-true"


def _commit() -> str:
    """The code's commit in a checkout, else its version."""
    root = Path(__file__).parents[1]
    if not (root / ".git").exists():
        return __version__
    return subprocess.run(
        ["git", "describe", "--always", "--dirty"], cwd=root, capture_output=True, text=True
    ).stdout.strip()
