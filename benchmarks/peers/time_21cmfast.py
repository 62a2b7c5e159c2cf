"""Time 21cmFAST 3.3.1: 2LPT on a 3x grid, sharp-k, no halos, heating or recombinations."""

from typing import Any

import py21cmfast as p21c

from protocol import Request, answer, parse_request
from stages import time_cases

NO_CACHE = {"write": False, "regenerate": True}
FULL_SPHERE, CENTRAL_VOXEL = 1, 2
SHARP_K = 1


class Version3:
    def __init__(self, request: Request, refinement: int) -> None:
        self.user_params = p21c.UserParams(
            HII_DIM=request.cells,
            DIM=refinement * request.cells,
            BOX_LEN=request.length_mpc,
            N_THREADS=request.threads,
            USE_2LPT=True,
            USE_INTERPOLATION_TABLES=True,
        )
        p21c.global_params.HII_FILTER = SHARP_K
        p21c.global_params.N_POISSON = 0

    def initial_conditions(self) -> Any:
        return p21c.initial_conditions(user_params=self.user_params, random_seed=1, **NO_CACHE)

    def perturb(self, initial: Any, redshift: float) -> Any:
        return p21c.perturb_field(redshift=redshift, init_boxes=initial, **NO_CACHE)

    def select_model(self, model: str) -> None:
        self.flag_options = p21c.FlagOptions(USE_MASS_DEPENDENT_ZETA=model != "mi")
        p21c.global_params.FIND_BUBBLE_ALGORITHM = FULL_SPHERE if model == "fs" else CENTRAL_VOXEL

    def ionize(self, initial: Any, perturbed: Any) -> Any:
        return p21c.ionize_box(
            init_boxes=initial,
            perturbed_field=perturbed,
            astro_params=p21c.AstroParams(R_BUBBLE_MAX=15.0),
            flag_options=self.flag_options,
            **NO_CACHE,
        )

    def brightness(self, perturbed: Any, ionized: Any) -> Any:
        return p21c.brightness_temperature(
            perturbed_field=perturbed, ionized_box=ionized, **NO_CACHE
        )

    def mean_x_hi(self, ionized: Any) -> float:
        return float(ionized.xH_box.mean(dtype="float64"))


def main(refinement: int) -> None:
    request = parse_request()
    answer(request, time_cases(Version3(request, refinement), request.cases))


if __name__ == "__main__":
    main(refinement=3)
