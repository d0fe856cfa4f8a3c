"""A recipe with `[areas]` and photos to a model of areas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lightning_fabric import Fabric

from hairline.core.errors import HairlineError
from hairline.detection.area_model import AreaDescription, AreaModel, KindSettings
from hairline_training.areas.batches import AreaBatches
from hairline_training.areas.labels import MarkedPhoto, read_marked
from hairline_training.areas.method import Distilled, OnLabels
from hairline_training.areas.scoring import chosen_kinds, scores_by_set
from hairline_training.data.folders import Data, find_unlabelled
from hairline_training.data.terms import allowing_commercial_use, learnt_from
from hairline_training.evaluation.tables import score_table
from hairline_training.export import as_onnx, described, save
from hairline_training.finishing import commit
from hairline_training.int8 import in_int8
from hairline_training.learner import Method
from hairline_training.loop import Loop
from hairline_training.networks.resnet_unet import ResNetUNet
from hairline_training.recipe import Areas, read_recipe
from hairline_training.run_files import MODEL, WEIGHTS, checkpoint_at
from hairline_training.weights import Start, read_start, save_weights

# Photos are held at this multiple of the size at which they are read, so that a crop can zoom in.
_HELD = 1.43


@dataclass(frozen=True)
class AreaRun(Loop):
    generator: ResNetUNet
    description: AreaDescription
    earlier: ResNetUNet | None

    def finish(self, steps: int, validation: Sequence[MarkedPhoto]) -> None:
        if self.earlier and self.recipe.areas and (share := self.recipe.areas.decoder_share):
            learnt = self.generator.state_dict()
            for name, before in self.earlier.state_dict().items():
                if before.is_floating_point():
                    learnt[name].lerp_(before.to(learnt[name].device), 1 - share)
        graph, description = as_onnx(self.generator, self.recipe.detection), replace(self.description, steps=steps)
        graph = in_int8(graph, self.batches) if self.recipe.detection.int8 else graph
        description = replace(description, kinds=chosen_kinds(AreaModel("", described(graph, description)), validation))
        save(graph, description, self.out / MODEL)
        save_weights(self.generator, self.recipe.generator, description, self.out / WEIGHTS)
        print(f"Wrote {self.out / MODEL}, which finds: {', '.join(kind.name for kind in description.kinds)}")
        if validation:
            print(score_table(scores_by_set(AreaModel("", described(graph, description)), validation)))

    def _method(self) -> Method:
        if self.recipe.areas and self.recipe.areas.teacher:
            return Distilled(self.fabric, self.recipe, self.generator)
        return OnLabels(self.fabric, self.recipe, self.generator, self.earlier)

    def _write_model(self, step: int) -> None:
        graph = as_onnx(self.generator, self.recipe.detection)
        save(graph, replace(self.description, steps=step), checkpoint_at(self.out, step))


def fit_areas(
    recipe_name: str, data: Data, out: Path, steps: int | None, start_from: str | None, launched: Callable[[], Fabric]
) -> None:
    recipe = read_recipe(recipe_name)
    if not (areas := recipe.areas):
        raise HairlineError(f"{recipe_name}: must be a recipe with [areas]")
    start_from = start_from or recipe.start_from
    start = read_start(start_from, AreaDescription, out) if start_from else None
    photos, validation = find_unlabelled(data.roots), find_unlabelled(data.roots, "val", or_unsplit=False)
    if recipe.commercial_only:
        photos, validation = allowing_commercial_use(photos, validation)
    marked, marked_val = read_marked(photos, _HELD * areas.read_px), read_marked(validation, areas.read_px)
    if not (occurring := sorted({kind for photo in marked for kind in photo.kinds})):
        raise HairlineError("--data marks no area: it needs images/ and defects/, or train/ with both")
    kinds = {kind.name: kind for kind in (start.description.kinds if start else ())}
    kinds |= {name: KindSettings(name) for name in areas.kinds or occurring if name not in kinds}
    changes = {"areas": areas.model_copy(update={"kinds": tuple(kinds)}), "start_from": start_from}
    plan = recipe.generator
    if start:
        added = len(kinds) - len(start.description.kinds)
        plan = start.plan.model_copy(update={"added_kinds": start.plan.added_kinds + added})
    recipe = recipe.model_copy(update=changes | {"generator": plan})
    recipe = recipe.in_steps(len(photos), steps)
    Fabric.seed_everything(recipe.seed, verbose=False)
    generator = ResNetUNet(plan.channels, len(kinds), plan.added_kinds)
    if recipe.crops.size_px % generator.size_multiple:
        raise HairlineError(f"{recipe_name}: crops.size_px must be a multiple of {generator.size_multiple}")
    earlier = _started(generator, start, areas)
    if start and not areas.teacher:
        generator.freeze_heads([name not in occurring for name in kinds])
    sets, non_commercial = learnt_from(photos, start.description if start else None)
    description = AreaDescription(
        summary=recipe.description,
        kinds=list(kinds.values()),
        read_px=areas.read_px,
        size_multiple_px=generator.size_multiple,
        recipe=Path(recipe_name).stem,
        steps=0,
        data=sets,
        non_commercial=non_commercial,
        commit=commit(),
    )
    fabric = launched()
    batches = AreaBatches(recipe, marked, fabric.global_rank, fabric.world_size)
    run = AreaRun(fabric, recipe, generator, batches, out, description, earlier)
    steps = run.train() + (start.description.steps if start else 0)
    if fabric.is_global_zero:
        run.finish(steps, marked_val)


def _started(generator: ResNetUNet, start: Start[AreaDescription] | None, areas: Areas) -> ResNetUNet | None:
    """Gives the generator its first weights. Returns the model that it goes on from, which may know fewer kinds."""
    earlier = None
    if start:
        earlier = ResNetUNet(start.plan.channels, len(start.description.kinds), start.plan.added_kinds)
        earlier.load_state_dict(start.tensors)
        generator.load_state_dict(start.tensors, strict=False)
    elif areas.encoder:
        # Importing transformers takes seconds, and fine-tuning does without it.
        from hairline_training.areas.pretrained import start_encoder

        start_encoder(generator, areas.encoder)
    if start and areas.decoder_share and not areas.teacher:
        generator.encoder.requires_grad_(False)
    elif start and not areas.teacher:
        # Deeper layers that learn from a few photos of one site forget the kinds that those do not show.
        for name, weight in generator.named_parameters():
            weight.requires_grad_(name not in start.tensors or "head." in name)
    elif start or areas.encoder:
        generator.encoder.freeze_first_stage()
    return earlier
