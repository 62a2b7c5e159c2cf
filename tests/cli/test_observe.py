import h5py
import numpy as np
import pytest


def test_errors_need_no_field_and_fall_with_time(reion):
    short = reion("observe", "--redshift", 9.1, "--set", "telescope.days=90")
    long = reion("observe", "--redshift", 9.1)
    assert long["thermal_mk2"][0] is None
    assert long["thermal_mk2"][2] == pytest.approx(0.0839, rel=0.03)
    assert short["thermal_mk2"][2] == pytest.approx(2 * long["thermal_mk2"][2])
    assert len(reion("observe", "--edges-per-mpc", "0.1,0.2,0.4")["modes"]) == 2


@pytest.mark.parametrize("where", [{"redshift": 9}, {"lightcone": {"z_min": 8, "z_max": 9}}])
def test_a_bare_array_gives_the_same_mock_as_our_file(reion, where):
    config = reion.configuration(**where)
    reion("simulate", config, "-o", "a.h5")
    reion("simulate", config, "-o", "a.npy")
    report = reion("observe", "a.h5", "-o", "mock.h5", "--picture", "mock.png")
    sides = ",".join(map(str, report["length_mpc"]))
    start = ["--redshift", 9] if "redshift" in where else ["--z-min", 8]
    reion("observe", "a.npy", "--box-mpc", sides, *start, "-o", "mock.npy")
    with h5py.File("mock.h5") as file:
        mock = file["brightness_temperature"][...]
    assert np.allclose(mock, np.load("mock.npy"), atol=1e-3)
    assert abs(mock.mean()) < 1e-3 < 0.1 < mock.std()
    assert ("total_mk2" in report) == ("redshift" in where)
    assert reion("info", "mock.h5")["configuration"]["telescope"]["days"] == 180
    assert "--z-min" in reion.refusal("observe", "a.npy", "--box-mpc", 40)
    assert "neutral fraction" in reion.refusal("observe", "a.h5:neutral_fraction")


def test_cells_are_never_moved_twice(reion):
    config = reion.configuration()
    np.save("v.npy", np.random.default_rng(1).normal(0, 100, (10, 12, 14)))
    move = ["--velocity", "v.npy", "--velocity-unit", "km_per_s", "-o"]
    reion("simulate", config, "-o", "gradient.h5")
    assert "already" in reion.refusal("distort", "gradient.h5", "--real-space", *move, "b.h5")

    reion("simulate", config, "--set", "redshift_space=none", "-o", "real.h5")
    reion("distort", "real.h5", *move, "moved.h5")
    assert "already" in reion.refusal("distort", "moved.h5", *move, "b.h5")
    with h5py.File("real.h5") as real, h5py.File("moved.h5") as moved:
        before, after = (file["brightness_temperature"][...] for file in (real, moved))
    assert np.allclose(before.sum(axis=2), after.sum(axis=2), rtol=1e-5)
    assert not np.allclose(before, after)

    np.save("bare.npy", before)
    bare = ["distort", "bare.npy", "--box-mpc", "40,48,56", "--redshift", 8, *move, "b.npy"]
    assert "--real-space" in reion.refusal(*bare)
    reion(*bare, "--real-space")
    assert np.array_equal(np.load("b.npy"), after)


def test_info_describes_our_files_and_others(reion, root):
    summary = reion("simulate", reion.configuration(seed=4), "-o", "a.h5")
    about = reion("info", "a.h5:neutral_fraction")
    assert about["mean"] == pytest.approx(summary["mean_x_hi"])
    assert (about["shape"], about["configuration"]["seed"]) == ([10, 12, 14], 4)
    for path in (root / "tests/data/formats").glob("*.h5"):
        assert "21cmFAST" in reion("info", path)["format"]
