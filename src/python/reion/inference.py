"""Posteriors: of the gas from band powers, or of any likelihood."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from reion import _arguments as given
from reion import _core
from reion._arguments import Array, PathLike
from reion._engine import engine

_SHIPPED = Path(__file__).parent / "share/reion/models"
_COLUMNS = ("k_low_per_mpc", "k_high_per_mpc", "delta2_mk2", "error_mk2", "upper_limit")


@dataclass(frozen=True, eq=False)
class Posterior:
    """`samples` is (samples, parameters), after burn-in. `posterior[name]` is one column."""

    names: list[str]
    converged: bool
    statement: str
    samples: Array = field(repr=False)
    effective_samples: Array = field(repr=False)
    r_hat: Array = field(repr=False)

    def __getitem__(self, name: str) -> Array:
        columns: dict[str, Array] = dict(zip(self.names, self.samples.T, strict=True))
        return columns[name]

    def interval(self, name: str, share: float = 0.68) -> Array:
        """The ends of a central interval."""
        return np.asarray(np.quantile(self[name], [(1 - share) / 2, (1 + share) / 2]))


@dataclass(frozen=True, eq=False)
class GasEstimate(Posterior):
    """`unconstrained` says of each parameter whether its posterior is nearly its prior."""

    unconstrained: list[bool]
    unlike_training: bool
    fitted_delta2_mk2: Array
    assumptions: str
    warnings: list[str]


def _band_rows(bands: Mapping[str, ArrayLike]) -> list[list[float]]:
    columns: dict[str, Any] = {"error_mk2": 0, "upper_limit": False, **bands}
    if "k_per_mpc" in columns:
        k = columns.pop("k_per_mpc")
        columns = {"k_low_per_mpc": k, "k_high_per_mpc": k} | columns
    if set(columns) != set(_COLUMNS):
        raise ValueError(f"the bands have {list(bands)}, but take k_per_mpc or {list(_COLUMNS)}")
    units = ("1/Mpc", "1/Mpc", "mK2", "mK2", "")
    values = [
        given.numbers(name, columns[name], unit) for name, unit in zip(_COLUMNS, units, strict=True)
    ]
    return list(np.column_stack(np.broadcast_arrays(*values)).tolist())


def infer(
    bands: Mapping[str, ArrayLike] | PathLike,
    redshift: float,
    *,
    model: PathLike = "igm",
    k_units: Literal["per_mpc", "h_per_mpc"] | None = None,
    covariance: ArrayLike | None = None,
    window: ArrayLike | None = None,
    samples: int = 2000,
    seed: int = 1,
) -> GasEstimate:
    """Infer the ionized fraction and bubble sizes from a measured power spectrum.

    `bands` is a table's file, for which `k_units` may state the unit, or a dictionary of
    `k_per_mpc` (or `k_low_per_mpc` and `k_high_per_mpc`), `delta2_mk2`, `error_mk2` and
    `upper_limit`. Every reason to distrust the result is raised as a warning. See docs/infer.md.
    """
    own = (Path(model) / "model.json").exists() or not (_SHIPPED / model).exists()
    emulator = _core.SpectrumEmulator.load(model if own else _SHIPPED / model)
    if isinstance(bands, str | os.PathLike):
        unit = k_units and given.choice("k_units", k_units, _core.WavenumberUnit)
        rows = emulator.read_bands(bands, unit)
    elif k_units not in (None, "per_mpc"):
        raise ValueError("k_units is for a file: give a dictionary's k in 1/Mpc")
    else:
        rows = _band_rows(bands)
    record = emulator.infer(
        engine(),
        rows,
        redshift,
        given.numbers("covariance", covariance),
        given.numbers("window", window),
        given.whole("samples", samples),
        given.whole("seed", seed),
    )
    for warning in record["warnings"]:
        warnings.warn(warning, stacklevel=2)
    return GasEstimate(**record)


def sample(
    log_likelihood: Callable[[Array], ArrayLike],
    priors: Mapping[str, _core.Prior],
    *,
    vectorised: bool = False,
    samples: int = 2000,
    walkers: int | None = None,
    max_steps: int = 20_000,
    seed: int = 1,
) -> Posterior:
    """Sample any likelihood until it has `samples` effective ones, and warn if it never does.

    The likelihood takes one point, in the order of `priors`, or (points, parameters) if it is
    `vectorised`. One that raises or gives NaN loses that proposal, and `statement` counts them.
    """

    def on_batch(points: Array) -> list[float]:
        values = log_likelihood(points) if vectorised else list(map(log_likelihood, points))
        return given.numbers("the log likelihood", np.asarray(values))

    record = _core.sample(
        on_batch,
        list(priors),
        list(priors.values()),
        given.whole("walkers", walkers or max(32, 16 * len(priors))),
        given.whole("samples", samples),
        given.whole("max_steps", max_steps),
        given.whole("seed", seed),
    )
    if not record["converged"]:
        warnings.warn(record["statement"], stacklevel=2)
    return Posterior(**record)
