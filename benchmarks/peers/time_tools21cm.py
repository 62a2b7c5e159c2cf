"""Time the spherical power spectrum of tools21cm, which has no threads."""

import numpy as np
import tools21cm

from protocol import Timing, answer, best_seconds, parse_request

if __name__ == "__main__":
    request = parse_request()
    field = np.random.default_rng(1).standard_normal((request.cells,) * 3, dtype=np.float32)
    seconds = best_seconds(
        "power",
        lambda: tools21cm.power_spectrum_1d(
            field, kbins=15, box_dims=request.length_mpc, binning="log"
        ),
    )
    answer(request, {"power": Timing(seconds)})
