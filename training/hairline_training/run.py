"""The training of a model of cracks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from torch import Tensor

from hairline.core.files import atomic_write
from hairline.detection.description import Description
from hairline.imaging.encoding import as_png
from hairline_training.data.crops import CropBatches
from hairline_training.export import as_onnx, save
from hairline_training.learner import Method
from hairline_training.loading import loaded
from hairline_training.loop import Loop
from hairline_training.mining import mine
from hairline_training.paired import Paired
from hairline_training.probe import Probe
from hairline_training.run_files import checkpoint_at
from hairline_training.unpaired import Unpaired


@dataclass(frozen=True)
class Run(Loop):
    description: Description
    probe: Probe
    probes_val: bool

    def _method(self) -> Method:
        return (Unpaired if self.recipe.painter else Paired)(self.fabric, self.recipe, self.generator)

    def _write_model(self, step: int) -> None:
        path = checkpoint_at(self.out, step)
        save(as_onnx(self.generator, self.recipe.detection), replace(self.description, steps=step), path)
        atomic_write(path.with_suffix(".png"), as_png(self.probe.picture(self.probe.logits(self.generator))))

    def _loss_on_val(self) -> float | None:
        return self.probe.loss(self.probe.logits(self.generator)) if self.probes_val else None

    def _load(self, steps: range) -> Iterator[list[Tensor]]:
        mine_at = self.recipe.crops.mine_at
        marks = {steps.start, steps.stop, *(step for step in mine_at if step in steps)} if steps else ()
        for first, last in pairwise(sorted(marks)):
            if isinstance(self.batches, CropBatches) and any(step <= first for step in mine_at):
                mine(as_onnx(self.generator, self.recipe.detection), self.description, self.batches)
            yield from loaded(self.fabric, self.batches, range(first, last))
