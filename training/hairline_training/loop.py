"""The training loop, with its checkpoints and early stopping."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import torch
from lightning_fabric import Fabric
from torch import Tensor
from tqdm import tqdm

from hairline.core.errors import HairlineError
from hairline_training.data.batches import Batches
from hairline_training.history import History, write_history
from hairline_training.learner import Method
from hairline_training.loading import loaded
from hairline_training.networks.layers import Generator
from hairline_training.optimisers import learning_rate_factor
from hairline_training.recipe import Recipe
from hairline_training.run_files import STATE

_LOG_EVERY = 25
_ON_VAL = "val_dice"


@dataclass
class _Progress:
    plan: str
    step: int = 0
    history: History = field(default_factory=dict)
    best: dict[str, Tensor] = field(default_factory=dict)  # the generator, kept only for early stopping
    best_step: int = 0


@dataclass(frozen=True)
class Loop(ABC):
    fabric: Fabric
    recipe: Recipe  # with its schedule in steps
    generator: Generator
    batches: Batches
    out: Path

    @abstractmethod
    def _method(self) -> Method: ...

    @abstractmethod
    def _write_model(self, step: int) -> None:
        """As it is at a checkpoint."""

    def _loss_on_val(self) -> float | None:
        return None

    def _load(self, steps: range) -> Iterable[list[Tensor]]:
        return loaded(self.fabric, self.batches, steps)

    def train(self) -> int:
        """Goes on from the checkpoint in `out` if there is one. Gives the step of the weights that it ends with."""
        fabric, schedule = self.fabric, self.recipe.schedule
        method = self._method()
        progress = self._resume(method)
        steps = range(progress.step, progress.step if self._is_stale(progress) else schedule.length)
        bar = tqdm(
            self._load(steps),
            "Training",
            schedule.length,
            initial=progress.step,
            unit="step",
            smoothing=0.02,
            mininterval=1,
            disable=not fabric.is_global_zero,
        )
        recent = []
        for batch in bar:
            terms = method.learn(learning_rate_factor(schedule, progress.step), fabric.to_device(batch))
            recent.append(torch.stack(list(terms.values())).detach())
            progress.step += 1
            is_checkpoint = progress.step % schedule.checkpoint_every == 0 or progress.step == schedule.length
            if is_checkpoint or progress.step % _LOG_EVERY == 0:
                for name, mean in zip(terms, torch.stack(recent).mean(dim=0).tolist(), strict=True):
                    progress.history.setdefault(name, {})[progress.step] = mean
                recent.clear()
            if is_checkpoint:
                self._checkpoint(method, progress)
                if self._is_stale(progress):
                    break
        if not progress.best:
            return progress.step
        fabric.print(f"Keeping step {progress.best_step}, the best on val")
        self.generator.load_state_dict(progress.best)
        return progress.best_step

    def _is_stale(self, progress: _Progress) -> bool:
        schedule = self.recipe.schedule
        since = sum(step > max(progress.best_step, schedule.stop_after) for step in progress.history.get(_ON_VAL, ()))
        return schedule.patience is not None and since >= schedule.patience

    def _resume(self, method: Method) -> _Progress:
        plan = self.recipe.model_dump_json(
            exclude={"schedule": {"length", "checkpoint_every"}, "detection": True, "description": True}
        )
        path = self.out / STATE
        if not path.exists():
            return _Progress(plan)
        progress = _Progress(**self.fabric.load(path)["progress"])
        if progress.plan != plan:
            raise HairlineError(f"{path} is from another recipe: give a new --out folder")
        self.fabric.load(path, method.state())
        self.fabric.print(f"Resuming at step {progress.step}")
        return progress

    def _checkpoint(self, method: Method, progress: _Progress) -> None:
        if (loss := self._loss_on_val()) is not None:
            on_val = progress.history.setdefault(_ON_VAL, {})
            # Processes differ in their batch statistics, and must agree on when to stop.
            on_val[progress.step] = self.fabric.broadcast(loss)
            if self.recipe.schedule.patience and on_val[progress.step] <= min(on_val.values()):
                progress.best = {key: each.cpu().clone() for key, each in self.generator.state_dict().items()}
                progress.best_step = progress.step
        # A kill in the middle of a save must leave the last checkpoint whole.
        partial = self.out / "checkpoint.partial"
        self.fabric.save(partial, {**method.state(), "progress": vars(progress)})
        if self.fabric.is_global_zero:
            self._write_model(progress.step)
            write_history(progress.history, self.out)
            partial.replace(self.out / STATE)
