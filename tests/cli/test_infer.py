import json
from pathlib import Path

import numpy as np
import pytest

EDGES = np.geomspace(0.06, 0.6, 9)


def write_bands(name, rows, header="k_low_per_mpc,k_high_per_mpc,delta2,error,upper_limit"):
    np.savetxt(name, rows, delimiter=",", header=header, comments="")
    return name


def measured(reion, fraction, redshift):
    model = {"kind": "radiative_transfer", "ionized_fraction": fraction}
    box = {"cells": 96, "length_mpc": 300}
    config = reion.configuration(
        box=box, model=model, redshift=redshift, redshift_space="cell_moving", seed=11
    )
    reion("simulate", config, "-o", "box.h5")
    delta2 = np.array(
        reion("power", "box.h5", "--edges-per-mpc", ",".join(map(str, EDGES)))["delta2"]
    )
    return np.column_stack([EDGES[:-1], EDGES[1:], delta2, 0.1 * delta2, 0 * delta2])


def infer(reion, table, *more, redshift=9.1):
    return reion("infer", "igm", table, "--redshift", redshift, *more)


@pytest.mark.parametrize(("fraction", "redshift"), [(0.35, 10.2), (0.75, 7.6)])
def test_the_truth_is_recovered_from_eight_bands_and_from_four(reion, fraction, redshift):
    bands = measured(reion, fraction, redshift)
    for rows in (bands, bands[::2]):
        report = infer(reion, write_bands("bands.csv", rows), redshift=redshift)
        x_hii = report["parameters"]["x_hii"]
        assert x_hii["interval_95"][0] < fraction < x_hii["interval_95"][1]
        assert np.diff(x_hii["interval_68"]) < 0.6 * np.diff(x_hii["prior_interval_68"])
        assert report["fitted_delta2_mk2"] == pytest.approx(rows[:, 2], rel=0.5)
        assert (report["warnings"], report["converged"]) == ([], True)
        assert "T_s >> T_cmb" in report["assumptions"]


def test_weak_upper_limits_leave_the_prior(reion):
    rows = [[k, 4900, 490, 1] for k in (0.075, 0.1, 0.2, 0.4)]
    table = write_bands("limits.csv", rows, "k [h/Mpc],delta2,error,upper_limit")
    report = infer(reion, table)
    assert report["unconstrained"]
    assert not report["unlike_training"]
    assert "unconstrained" in reion.run("infer", "igm", table, "--redshift", 9.1).stdout


@pytest.mark.parametrize("factor", [300, 1e-4])
def test_a_spectrum_unlike_any_in_training_is_flagged(reion, factor):
    rows = np.column_stack([EDGES[:-1], EDGES[1:], np.outer(np.full(8, 15 * factor), [1, 0.1, 0])])
    assert infer(reion, write_bands("odd.csv", rows))["unlike_training"]


def test_units_covariance_and_window_mean_what_they_say(reion):
    bands = measured(reion, 0.5, 9.1)[:5]

    def median(rows, *more, **header):
        return infer(reion, write_bands("bands.csv", rows, **header), *more)["parameters"]["x_hii"][
            "median"
        ]

    expected = median(bands, "-o", "chain")
    assert np.median(np.loadtxt("chain.txt")[:, -1]) == pytest.approx(expected, abs=0.02)
    bare = "k_low,k_high,delta2,error,upper_limit"
    in_h = bands / [0.7, 0.7, 1, 1, 1]
    assert median(in_h, "--k-units", "h_per_mpc", header=bare) == pytest.approx(expected, abs=0.015)
    assert "--k-units" in reion.refusal("infer", "igm", "bands.csv", "--redshift", 9.1)

    # Any invertible mixing of the bands, with its covariance, holds the same information.
    window = 0.6 * np.eye(5) + 0.4 * np.eye(5, k=1)
    np.savetxt("window.txt", window)
    np.save("covariance.npy", window @ np.diag(bands[:, 3] ** 2) @ window.T)
    bands[:, 2:4] = np.column_stack([window @ bands[:, 2], np.zeros(5)])
    assert median(
        bands, "--window", "window.txt", "--covariance", "covariance.npy"
    ) == pytest.approx(expected, abs=0.015)
    command = ["infer", "igm", "bands.csv", "--redshift"]
    assert "has no error" in reion.refusal(*command, 9.1)
    assert "between 7 and 11" in reion.refusal(*command, 13)
    write_bands("bands.csv", bands[:4] * [30, 30, 1, 1, 1] + [0, 0, 0, 1, 0])
    assert "each of the 4 bands" in reion.refusal(*command, 9, "--window", "window.txt")
    assert "the model covers" in reion.refusal(*command, 9)


def test_the_shipped_model_is_small(root):
    files = list((root / "models/igm").iterdir())
    assert sum(file.stat().st_size for file in files) < 2e6
    assert json.loads(Path(root / "models/igm/model.json").read_text())["format_version"] == 1
