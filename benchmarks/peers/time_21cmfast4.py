"""Time 21cmFAST 4, with its options set to the physics of `time_21cmfast.py`."""

from typing import Any

import py21cmfast as p21c
from py21cmfast.drivers._global_initialization import c_state

from protocol import Request, answer, parse_request
from stages import time_cases


def make_inputs(request: Request, model: str) -> Any:
    return p21c.InputParameters.from_template(
        "simple",
        random_seed=1,
        HII_DIM=request.cells,
        DIM=3 * request.cells,
        BOX_LEN=request.length_mpc,
        N_THREADS=request.threads,
        PERTURB_ALGORITHM="2LPT",
        USE_INTERPOLATION_TABLES="hmf-interpolation",
        SOURCE_MODEL="CONST-ION-EFF" if model == "mi" else "E-INTEGRAL",
        M_MIN_in_Mass=model != "mi",
        IONISE_ENTIRE_SPHERE=model == "fs",
        HII_FILTER="sharp-k",
        R_BUBBLE_MAX=15.0,
    )


class Version4:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.inputs = make_inputs(request, "cv")

    def initial_conditions(self) -> Any:
        return p21c.compute_initial_conditions(inputs=self.inputs, write=False)

    def perturb(self, initial: Any, redshift: float) -> Any:
        return p21c.perturb_field(redshift=redshift, initial_conditions=initial, write=False)

    def select_model(self, model: str) -> None:
        self.inputs = make_inputs(self.request, model)
        # Build the tables that outlive a node here, so that they count once and not 46 times.
        with c_state(self.inputs, sigma=True, heat=True):
            pass

    def ionize(self, initial: Any, perturbed: Any) -> Any:
        # The peer ties these boxes to a source model, though neither model here changes them.
        initial.inputs = perturbed.inputs = self.inputs
        return p21c.compute_ionization_field(
            inputs=self.inputs, initial_conditions=initial, perturbed_field=perturbed, write=False
        )

    def brightness(self, perturbed: Any, ionized: Any) -> Any:
        return p21c.brightness_temperature(
            perturbed_field=perturbed, ionized_box=ionized, write=False
        )

    def mean_x_hi(self, ionized: Any) -> float:
        return float(ionized.get("neutral_fraction").mean(dtype="float64"))


if __name__ == "__main__":
    request = parse_request()
    answer(request, time_cases(Version4(request), request.cases))
