"""Data sets of simulations, and the networks that learn from them."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reion import _arguments as given
from reion import _core
from reion._arguments import Array, Configuration, PathLike
from reion._engine import engine

Progress = Callable[[int, int], object]


def _batch(name: str, values: ArrayLike) -> Array:
    """A vector is one column."""
    batch = given.real(name, values, np.float32)
    if batch.ndim == 0 or batch.size == 0:
        raise ValueError(f"{name} has shape {batch.shape}, and so holds no samples")
    return np.ascontiguousarray(batch[:, None] if batch.ndim == 1 else batch)


class DataSet:
    """The finished samples in a folder. Indexing gives one sample, so PyTorch can load from it.

    `parameters` and `labels` have a column for each name, and `arrays` names the rest.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._set = _core.DataSet(self.path)
        self.configuration: dict[str, Any] = json.loads(self._set.configuration())
        self.parameters = {name: np.array(row) for name, row in self._set.parameters().items()}
        self.labels = {name: np.array(row) for name, row in self._set.labels().items()}
        self.arrays = self._set.arrays()

    def __len__(self) -> int:
        return self._set.count()

    def __getitem__(self, row: int) -> dict[str, Any]:
        row = range(len(self))[row]
        numbers = {name: column[row] for name, column in (self.parameters | self.labels).items()}
        return numbers | {name: self._set.read(name, [row])[0] for name in self.arrays}

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __reduce__(self) -> tuple[type["DataSet"], tuple[Path]]:
        return DataSet, (self.path,)

    def read(self, name: str, rows: slice = slice(None)) -> Array:
        """One of the `arrays`, with a first axis for the samples."""
        return self._set.read(name, range(len(self))[rows])

    def checksum(self) -> str:
        """Of every number in the samples."""
        return self._set.checksum()


def make_data_set(
    folder: PathLike,
    configuration: Configuration = None,
    /,
    *,
    shard: tuple[int, int] = (0, 1),
    progress: Progress | None = None,
    **keys: Any,
) -> DataSet:
    """Make the samples that `folder` lacks. After Ctrl-C or a kill, the same call carries on.

    The keys are those of `simulate`, with `count`, `priors` and the rest of docs/datasets.md.
    `shard` is (I, N), and `progress` is called with (done, total).
    """
    _core.make_data_set(engine(), given.text(configuration, keys), folder, *shard, progress)
    return DataSet(folder)


@dataclass(frozen=True, eq=False)
class Prediction:
    """`values` is (samples, targets). `within_68` and `within_95` are intervals' half-widths."""

    targets: list[str]
    values: Array
    within_68: Array | None
    within_95: Array | None


class Model:
    """A trained network, from its folder, with the `scores` of its test. Threads can share it."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        self._estimator = _core.Estimator.load(self.folder)
        scores = self.folder / "scores.json"
        self.scores: dict[str, Any] = json.loads(_core.read_json(scores)) if scores.exists() else {}

    def __reduce__(self) -> tuple[type["Model"], tuple[Path]]:
        return Model, (self.folder,)

    def predict(self, inputs: ArrayLike | DataSet) -> Prediction:
        """For a batch of the inputs that it was trained on, one of them, or a whole data set."""
        if isinstance(inputs, DataSet):
            return self._with_errors(self._estimator.predict_set(engine(), inputs.path))
        return self._with_errors(self._estimator.predict_batch(engine(), _batch("inputs", inputs)))

    def predict_field(
        self,
        brightness_mk: ArrayLike,
        box_mpc: ArrayLike,
        redshift: float,
        *,
        observed: bool = False,
    ) -> Prediction:
        """For a raw box, or a lightcone whose first slice is at `redshift`.

        It is refused unless its cells and redshifts are those of the training. The model's
        telescope is applied, unless the field is `observed` already.
        """
        cells = given.field("brightness_mk", brightness_mk, np.float32)
        sides = given.lengths(box_mpc)
        values = self._estimator.predict_field(engine(), cells, sides, redshift, observed)
        return self._with_errors(values)

    def _with_errors(self, values: Array) -> Prediction:
        bars = self._estimator.error_bars()
        within_68, within_95 = np.array(bars).T if bars else (None, None)
        return Prediction(self._estimator.targets, values, within_68, within_95)


def train(
    folder: PathLike,
    configuration: Configuration = None,
    /,
    *,
    progress: Progress | None = None,
    **keys: Any,
) -> Model:
    """Train a network and save it in `folder`. After Ctrl-C or a kill, the same call carries on.

    The keys are those of docs/learning.md. `data` is one or more data sets or their folders, or
    `{"inputs": x, "targets": y}` with arrays or their files.
    """
    settings = given.settings(configuration, keys)
    beside = Path(configuration).parent if isinstance(configuration, str | os.PathLike) else Path()
    arrays = {}
    if isinstance(data := settings.get("data"), Mapping):
        arrays = {
            name: _batch(name, data[name])
            for name in ("inputs", "targets")
            if name in data and not isinstance(data[name], str | os.PathLike)
        }
        settings["data"] = {**data, **{name: name for name in arrays}}
    _core.train(engine(), given.text(settings, {}), beside, folder, arrays, progress)
    return Model(folder)
