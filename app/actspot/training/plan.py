"""What is to be trained, and one training of it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from actspot.core.errors import ActspotError
from actspot.model.kinds import ClassifierModel, TrainedModel
from actspot.training import BUILT_IN_RECIPE, RECIPES, cache
from actspot.training.datasets.loading import DatasetFolder
from actspot.training.protocols import SUBJECTS, Fold, folds_of
from actspot.training.samples import Recipe, TrainingResult, TrainingRun


@dataclass(frozen=True)
class TrainingPlan:
    """The data, recipe, protocol and seed of a training."""

    data: DatasetFolder
    recipe: str
    protocol: str
    seed: int = 0  # the first
    effort: float = 1.0

    def __post_init__(self) -> None:
        if not self.data.clips and (self.recipe != BUILT_IN_RECIPE or self.protocol not in SUBJECTS):
            raise ActspotError(
                f"{self.data.folder} holds whole data sets, which together take only --recipe built-in with "
                f"--protocol {', '.join(SUBJECTS)}. Name the folder of one set."
            )
        if self.data.clips and self.recipe == BUILT_IN_RECIPE:
            raise ActspotError(
                f"--recipe built-in learns from all the data sets together, and {self.data.folder} is one set. "
                "Use --recipe detector."
            )

    def workspace(self, command: str, restart: bool = False) -> AbstractContextManager[Path]:
        facts = self.data.folder.resolve(), self.data.state, self.recipe, self.protocol, self.seed, self.effort
        return cache.workspace(cache.digest(command, *facts), restart)

    def only_fold(self) -> Fold | None:
        """For making one model."""
        folds = folds_of(self.protocol, self.data.clips) if self.data.clips else [None]
        if len(folds) > 1:
            raise ActspotError(f"--protocol {self.protocol} trains {len(folds)} models, not one. Choose another.")
        return folds[0]

    def model(self, workspace: Path) -> TrainedModel | ClassifierModel:
        folder = workspace / "model"
        if fold := self.only_fold():
            return self.train(fold, self.seed, folder).model
        from actspot.training.recipes import train_built_in

        return train_built_in(self.data.folder, self.protocol, self._run(self.seed, folder))

    def train(self, fold: Fold, seed: int, folder: Path) -> TrainingResult:
        assert self.data.clips
        recipe: Recipe = resolve_name(RECIPES[self.recipe])
        trained = recipe(fold.training(self.data.clips), self._run(seed, folder))
        name = self.data.clips.name
        record = {"recipe": self.recipe, "data": name, "subjects": self.protocol, "seed": seed, "effort": self.effort}
        return replace(trained, model=replace(trained.model, name=f"{self.recipe} on {name}", training=record))

    def _run(self, seed: int, folder: Path) -> TrainingRun:
        folder.mkdir(exist_ok=True)
        return TrainingRun(folder, seed, self.effort, self.data.cache)
