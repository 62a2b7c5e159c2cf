"""Turns what users pass into what the library takes."""

import enum
import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from reion import _core

Array: TypeAlias = NDArray[Any]
PathLike: TypeAlias = str | os.PathLike[str]
Configuration: TypeAlias = Mapping[str, Any] | PathLike | None
Choice = TypeVar("Choice", bound=enum.Enum)


def real(name: str, values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """Native float32 or float64 stays where it is. Small types become float32."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries: fill them first")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, but holds {array.dtype}")
    usual = np.float64 if array.dtype.itemsize > 4 else np.float32
    return np.require(array, dtype or usual, "A")


def field(name: str, values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    array = real(name, values, dtype)
    if array.ndim != 3:
        raise ValueError(f"{name} needs 3 dimensions, but has shape {array.shape}")
    return array


def numbers(name: str, values: ArrayLike | None, unit: str = "") -> list[float]:
    """An astropy quantity is converted to `unit`."""
    if values is None:
        return []
    if unit and hasattr(values, "to_value"):
        values = values.to_value(unit)
    flat: list[float] = real(name, values, np.float64).ravel().tolist()
    return flat


def lengths(box_mpc: ArrayLike, axes: int = 3) -> list[float]:
    sides = numbers("box_mpc", box_mpc, "Mpc")
    if len(sides) not in (1, axes):
        raise ValueError(f"box_mpc has {len(sides)} lengths, but takes 1 or {axes}")
    return (sides * 3)[:3]


def whole(name: str, value: float) -> int:
    """Takes 1e6 too."""
    if not (0 <= value < 2**63 and value == int(value)):
        raise ValueError(f"{name} is {value}, but must be a whole number, and not negative")
    return int(value)


def choice(name: str, value: str, choices: type[Choice]) -> Choice:
    if value not in choices.__members__:
        raise ValueError(f"{name} is {value!r}, but must be one of {list(choices.__members__)}")
    return choices[value]


def from_astropy(cosmology: Any) -> dict[str, float]:
    """σ₈ and n_s come from its `meta`, as the built-in ones have them, or else are Planck's."""
    if abs(cosmology.Ok0) > 1e-6 or np.any(cosmology.w(np.array([0.0, 10.0])) != -1):
        raise ValueError("the cosmology must be flat, with a cosmological constant")
    if not cosmology.Ob0:
        raise ValueError("the cosmology needs a baryon density: give it Ob0")
    known = {"h": cosmology.h, "omega_m": cosmology.Om0, "omega_b": cosmology.Ob0}
    known |= {"sigma_8": cosmology.meta.get("sigma8"), "n_s": cosmology.meta.get("n")}
    return {key: float(value) for key, value in known.items() if value is not None}


def _plain(value: Any) -> Any:
    if hasattr(value, "Om0"):
        return from_astropy(value)
    if hasattr(value, "unit"):
        raise ValueError(f"{value} has a unit: give the plain number, in the unit of its key")
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise ValueError(f"a configuration cannot hold {value!r}")


def _merged(base: Any, changes: Any) -> Any:
    """A section that changes its kind starts afresh."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    if changes.get("kind") not in (None, base.get("kind")) and "kind" in base:
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}


def settings(configuration: Configuration, keys: Mapping[str, Any]) -> dict[str, Any]:
    """A configuration or its file, with `keys` laid over it."""
    if isinstance(configuration, str | os.PathLike):
        configuration = json.loads(_core.read_json(configuration))
    if not isinstance(configuration, Mapping | None):
        raise ValueError("the configuration must be a dictionary, or a file that holds one")
    base = dict(configuration or {})
    for given, other in (("redshift", "lightcone"), ("lightcone", "redshift")):
        if given in keys:
            base.pop(other, None)
    return dict(_merged(base, keys))


def text(configuration: Configuration, keys: Mapping[str, Any]) -> str:
    return json.dumps(settings(configuration, keys), default=_plain, allow_nan=False)


def box_text(box_mpc: ArrayLike, **keys: Any) -> str:
    return text(None, {"box": {"length_mpc": lengths(box_mpc)}, **keys})
