"""Time a 21cmFAST-like simulator stage by stage, and scale three nodes to a lightcone.

The initial conditions and perturbed fields are made once and charged in full to every case that
needs them. Slicing the lightcone and writing the cache are left out, in the peer's favour.
"""

import sys
from typing import Any, Protocol

from protocol import Timing, timed

BOX_REDSHIFT = 8.0

# How many of the 46 nodes from z = 6 to 16 each timed node stands for: those nearest to it in
# ln(1 + z). Painting full spheres costs most in ionized gas, so the weights cannot be equal.
# Against timing every node (40^3), this gives that stage 5% less in 3.3.1 and 12% less in 4.3.2.
NODE_WEIGHTS = {7.0: 10, BOX_REDSHIFT: 12, 12.0: 24}


class Simulator(Protocol):
    """A peer's stages. Models are "cv", "mi" and "fs"; boxes are the peer's own objects."""

    def initial_conditions(self) -> Any: ...
    def perturb(self, initial: Any, redshift: float) -> Any: ...
    def select_model(self, model: str) -> None: ...
    def ionize(self, initial: Any, perturbed: Any) -> Any: ...
    def brightness(self, perturbed: Any, ionized: Any) -> Any: ...
    def mean_x_hi(self, ionized: Any) -> float: ...


def time_cases(simulator: Simulator, cases: list[str]) -> dict[str, Timing]:
    """Time `initial_conditions`, `ionize_MODEL` and `lightcone_MODEL[_CELLS]` cases."""
    lightcones = {case.split("_")[1]: case for case in cases if case.startswith("lightcone_")}
    boxes = {case.split("_")[1]: case for case in cases if case.startswith("ionize_")}

    initial, initial_seconds = timed("initial conditions", simulator.initial_conditions)
    perturbed, perturb_seconds = {}, {}
    for z in NODE_WEIGHTS if lightcones else [BOX_REDSHIFT]:
        perturbed[z], perturb_seconds[z] = timed(f"perturb, z = {z}", simulator.perturb, initial, z)

    timings = {"initial_conditions": Timing(initial_seconds + perturb_seconds[BOX_REDSHIFT])}
    for model in lightcones | boxes:
        total = initial_seconds + timed(f"{model} set-up", simulator.select_model, model)[1]
        for z in NODE_WEIGHTS if model in lightcones else [BOX_REDSHIFT]:
            ionized, ionize_seconds = timed(
                f"{model} ionize, z = {z}", simulator.ionize, initial, perturbed[z]
            )
            brightness_seconds = timed(
                f"{model} brightness, z = {z}", simulator.brightness, perturbed[z], ionized
            )[1]
            total += NODE_WEIGHTS[z] * (perturb_seconds[z] + ionize_seconds + brightness_seconds)
            if z == BOX_REDSHIFT:
                box = Timing(ionize_seconds, mean_x_hi=simulator.mean_x_hi(ionized))
                print(f"  {model} mean x_HI, z = {z}: {box.mean_x_hi:.4f}", file=sys.stderr)
            del ionized
        if model in boxes:
            timings[boxes[model]] = box
        if model in lightcones:
            timings[lightcones[model]] = Timing(total, extrapolated=True, mean_x_hi=box.mean_x_hi)
    return {case: timings[case] for case in cases}
