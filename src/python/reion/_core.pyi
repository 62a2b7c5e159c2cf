"""The compiled half of the package. Configurations cross as JSON text."""

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from reion._arguments import Array, PathLike

_Numbers: TypeAlias = Sequence[float]
_Record: TypeAlias = dict[str, Any]
_Progress: TypeAlias = Callable[[int, int], object] | None

version: str

class VelocityUnit(enum.Enum):
    mpc_per_s = 0
    km_per_s = 1

class WavenumberUnit(enum.Enum):
    per_mpc = 0
    h_per_mpc = 1

class Taper(enum.Enum):
    none = 0
    hann = 1
    blackman_harris = 2

class RayEstimator(enum.Enum):
    exact = 0
    tools21cm = 1

class Engine:
    def __init__(self, threads: int, cuda: bool, /) -> None: ...

class Region: ...

class Prior:
    @staticmethod
    def uniform(low: float, high: float) -> Prior: ...
    @staticmethod
    def log_uniform(low: float, high: float) -> Prior: ...
    @staticmethod
    def truncated_normal(mean: float, sigma: float, low: float, high: float) -> Prior: ...

class DataSet:
    def __init__(self, path: PathLike, /) -> None: ...
    def count(self) -> int: ...
    def checksum(self) -> str: ...
    def configuration(self) -> str: ...
    def parameters(self) -> dict[str, list[float]]: ...
    def labels(self) -> dict[str, list[float]]: ...
    def arrays(self) -> list[str]: ...
    def read(self, name: str, rows: Sequence[int], /) -> Array: ...

class Estimator:
    @staticmethod
    def load(folder: PathLike, /) -> Estimator: ...
    @property
    def targets(self) -> list[str]: ...
    def error_bars(self) -> list[list[float]]: ...
    def predict_field(
        self, engine: Engine, field: Array, sides: _Numbers, redshift: float, observed: bool, /
    ) -> Array: ...
    def predict_batch(self, engine: Engine, batch: Array, /) -> Array: ...
    def predict_set(self, engine: Engine, path: PathLike, /) -> Array: ...

class SpectrumEmulator:
    @staticmethod
    def load(folder: PathLike, /) -> SpectrumEmulator: ...
    def read_bands(self, path: PathLike, unit: WavenumberUnit | None, /) -> list[list[float]]: ...
    def infer(
        self,
        engine: Engine,
        bands: Sequence[_Numbers],
        redshift: float,
        covariance: _Numbers,
        window: _Numbers,
        samples: int,
        seed: int,
        /,
    ) -> _Record: ...

def stop_threads() -> None: ...
def read_json(path: PathLike, /) -> str: ...
def read_field(engine: Engine, name: str, /) -> Array: ...
def memory_bytes(engine: Engine, text: str, all_fields: bool, /) -> float: ...
def simulate(engine: Engine, text: str, linear: Array | None, all_fields: bool, /) -> _Record: ...
def ionize(
    engine: Engine,
    text: str,
    density: Array,
    velocity: Array | None,
    unit: VelocityUnit,
    halos: Array | None,
    all_fields: bool,
    /,
) -> _Record: ...
def brightness(engine: Engine, text: str, density: Array, x_hi: Array, axis: int, /) -> Array: ...
def move_cells(
    engine: Engine,
    text: str,
    field: Array,
    velocity: Array,
    unit: VelocityUnit,
    axis: int,
    redshifts: _Numbers,
    /,
) -> Array: ...
def observe(engine: Engine, text: str, field: Array, redshifts: _Numbers, /) -> Array: ...
def sensitivity(
    engine: Engine, text: str, edges: _Numbers, k: _Numbers, delta2: _Numbers, /
) -> _Record: ...
def power_spectrum(
    engine: Engine,
    field: Array,
    other: Array,
    cross: bool,
    sides: _Numbers,
    bins: int,
    edges: _Numbers,
    taper: Taper,
    axis: int,
    is_map: bool,
    /,
) -> _Record: ...
def cylindrical_spectrum(
    engine: Engine,
    field: Array,
    other: Array,
    cross: bool,
    sides: _Numbers,
    bins: int,
    across: _Numbers,
    along: _Numbers,
    taper: Taper,
    axis: int,
    /,
) -> _Record: ...
def select(
    engine: Engine, field: Array, sides: _Numbers, threshold: float, below: bool, /
) -> Region: ...
def mean_free_path(
    engine: Engine,
    region: Region,
    estimator: RayEstimator,
    rays: int,
    seed: int,
    periodic: bool,
    bins: int,
    /,
) -> _Record: ...
def friends_of_friends(engine: Engine, region: Region, periodic: bool, /) -> Array: ...
def spherical_average(
    engine: Engine,
    field: Array,
    sides: _Numbers,
    threshold: float,
    radii: _Numbers,
    periodic: bool,
    /,
) -> _Record: ...
def make_data_set(
    engine: Engine, text: str, folder: PathLike, shard: int, shards: int, progress: _Progress, /
) -> None: ...
def train(
    engine: Engine,
    text: str,
    beside: PathLike,
    folder: PathLike,
    arrays: Mapping[str, Array],
    progress: _Progress,
    /,
) -> None: ...
def sample(
    log_likelihood: Callable[[Array], _Numbers],
    names: Sequence[str],
    priors: Sequence[Prior],
    walkers: int,
    samples: int,
    max_steps: int,
    seed: int,
    /,
) -> _Record: ...
