"""Simulate reionization, measure and observe its 21-cm signal, and learn from it.

Lengths are comoving Mpc and masses M☉, with no h unless a name says so. The line of sight is the
last axis. Bad input raises `ValueError`. `reion.plot` needs matplotlib.
"""

import importlib
from types import ModuleType

from reion._core import Prior
from reion._core import version as __version__
from reion._engine import configure, release_memory
from reion.inference import GasEstimate, Posterior, infer, sample
from reion.learning import DataSet, Model, Prediction, make_data_set, train
from reion.simulation import (
    Coeval,
    Lightcone,
    brightness,
    ionize,
    memory_bytes,
    move_cells,
    read_field,
    simulate,
    simulate_lightcone,
)
from reion.statistics import (
    BubbleSizes,
    CylindricalSpectrum,
    PowerSpectrum,
    SphereSizes,
    bubble_sizes,
    cylindrical_spectrum,
    friends_of_friends,
    power_spectrum,
    spherical_average,
)
from reion.telescope import Sensitivity, observe, sensitivity

__all__ = [
    "BubbleSizes",
    "Coeval",
    "CylindricalSpectrum",
    "DataSet",
    "GasEstimate",
    "Lightcone",
    "Model",
    "Posterior",
    "PowerSpectrum",
    "Prediction",
    "Prior",
    "Sensitivity",
    "SphereSizes",
    "__version__",
    "brightness",
    "bubble_sizes",
    "configure",
    "cylindrical_spectrum",
    "friends_of_friends",
    "infer",
    "ionize",
    "make_data_set",
    "memory_bytes",
    "move_cells",
    "observe",
    "power_spectrum",
    "read_field",
    "release_memory",
    "sample",
    "sensitivity",
    "simulate",
    "simulate_lightcone",
    "spherical_average",
    "train",
]


def __getattr__(name: str) -> ModuleType:
    if name != "plot":
        raise AttributeError(f"module 'reion' has no attribute {name!r}")
    return importlib.import_module("reion.plot")
