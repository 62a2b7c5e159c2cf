"""The peers' side of the `chain` case."""

import numpy as np
import pytest

from chain_case import CASE, Posterior, autocorrelation_time, start


def test_the_network_gives_the_recorded_bands_alone_and_in_batches():
    posterior = Posterior()
    assert posterior.bands(np.array(CASE["truth"])) == pytest.approx(CASE["bands"], rel=1e-3)
    points = np.vstack([start()[:5], [9, 9, 9, 9]])
    alone = [posterior.of_one(point) for point in points]
    assert posterior.of_many(points) == pytest.approx(alone, abs=1e-3)
    assert alone[-1] == -np.inf


@pytest.mark.parametrize("time", [3, 40])
def test_autocorrelation_time_of_an_autoregressive_process(time):
    values = np.random.default_rng(1).normal(size=(400 * time + 1, 32))
    for step in range(1, len(values)):
        values[step] += (time - 1) / (time + 1) * values[step - 1]
    assert autocorrelation_time(values) == pytest.approx(time, rel=0.12)
