"""Time zreion in single-precision NumPy: our stand-in for the package, which is not on PyPI."""

import numpy as np
from numpy.typing import NDArray

from protocol import Timing, answer, best_seconds, parse_request

HUBBLE_H = 0.6766
B0 = 1 / 1.686
SMOOTHING_MPC_PER_H = 1.0


def reionization_redshift(
    density: NDArray[np.float32],
    length_mpc_per_h: float,
    z_mean: float,
    alpha: float,
    k0_h_per_mpc: float,
) -> NDArray[np.float32]:
    """z_re in a cubic box, with top-hat smoothing and cloud-in-cell deconvolution."""
    cells = len(density)
    full = np.fft.fftfreq(cells).astype(np.float32)
    fx, fy, fz = np.ix_(full, full, np.fft.rfftfreq(cells).astype(np.float32))
    k = np.sqrt(fx**2 + fy**2 + fz**2) * (2 * np.pi * cells / length_mpc_per_h)

    # In single precision the top-hat's closed form cancels at small y: use its series there.
    y = k * SMOOTHING_MPC_PER_H
    small = y < 0.3
    y2 = y[small] ** 2
    y[small] = 1
    gain = 3 * (np.sin(y) - y * np.cos(y)) / (y * y * y)
    gain[small] = 1 - y2 / 10 + y2 * y2 / 280

    gain *= (1 + k / k0_h_per_mpc) ** -alpha
    gain *= (1 + z_mean) * B0 / (np.sinc(fx) * np.sinc(fy)) ** 2
    gain /= np.sinc(fz) ** 2

    # "ortho" keeps both transforms in single precision; the default widens the forward one.
    modes = np.fft.rfftn(density, norm="ortho")
    modes *= gain
    z_re = np.fft.irfftn(modes, density.shape, axes=(0, 1, 2), norm="ortho")
    z_re += z_mean
    return z_re.astype(np.float32, copy=False)


if __name__ == "__main__":
    request = parse_request()
    field = 0.2 * np.random.default_rng(1).standard_normal((request.cells,) * 3, dtype=np.float32)
    seconds = best_seconds(
        "zreion", lambda: reionization_redshift(field, request.length_mpc * HUBBLE_H, 8.0, 0.2, 0.9)
    )
    answer(request, {"zreion": Timing(seconds)})
