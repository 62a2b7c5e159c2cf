import h5py
import numpy as np
import pytest


@pytest.fixture
def sphere(reion):
    """A ball of radius 20 cells, which wraps around the corners of a box of 2 Mpc cells."""
    x, y, z = np.ix_(*[np.fft.fftfreq(64, 1 / 64)] * 3)
    ball = x**2 + y**2 + z**2 <= 400
    np.save("ball.npy", ball)
    np.save("void.npy", 1.0 - ball)
    return ball


def test_a_sphere_has_its_analytic_mean(reion, sphere):
    options = ["--box-mpc", 128, "--rays", "2e5"]
    report = reion("bubbles", "ball.npy", *options)
    assert report["mean_r_mpc"] == pytest.approx(0.75 * 40, rel=0.02)
    assert report["volume_fraction"] == sphere.mean()
    assert report["lognormal"]["converged"]
    below = reion("bubbles", "void.npy", "--below", *options)
    assert (below["r_dp_dr"], below["region"]) == (report["r_dp_dr"], "value <= 0.5")
    assert reion("bubbles", "ball.npy", "--not-periodic", *options)["mean_r_mpc"] < 20
    peer = reion("bubbles", "ball.npy", "--estimator", "tools21cm", *options)
    assert peer["mean_r_mpc"] == pytest.approx(2 * sum(peer["r_dp_dr"]))


def test_groups_and_spherical_averages(reion, sphere):
    arguments = ["bubbles", "ball.npy", "--box-mpc", 128, "--method"]
    assert reion(*arguments, "friends_of_friends")["volume_mpc3"] == [8 * sphere.sum()]
    assert len(reion(*arguments, "friends_of_friends", "--not-periodic")["cells"]) == 8
    sizes = reion(*arguments, "spherical_average")
    assert 30 < np.array(sizes["r_mpc"])[np.nonzero(sizes["fraction"])].max() < 42


def test_our_files_give_the_ionized_gas(reion):
    reion("simulate", reion.configuration(), "-o", "a.h5")
    with h5py.File("a.h5") as file:
        x_hi = file["neutral_fraction"][...]
    for field in ["a.h5", "a.h5:neutral_fraction"]:
        report = reion("bubbles", field, "--rays", 1000, "--threshold", 0.9)
        assert report["volume_fraction"] == np.mean(1 - x_hi >= np.float32(0.9))
        assert "ionized" in report["region"]
    assert reion("bubbles", "a.h5:density", "--rays", 1000)["region"] == "value >= 0.5"


def test_an_empty_region_has_no_fit(reion):
    np.save("a.npy", np.zeros((5, 6, 7)))
    report = reion("bubbles", "a.npy", "--box-mpc", 9)
    assert (report["mean_r_mpc"], report["lognormal"]["mu"]) == (0, None)


@pytest.mark.parametrize("command", ["bubbles", "power", "observe", "info"])
def test_damaged_files_are_refused_by_name(reion, command):
    np.save("nan.npy", np.full((4, 4, 4), np.nan))
    (reion.folder / "cut.npy").write_bytes((reion.folder / "nan.npy").read_bytes()[:-9])
    (reion.folder / "empty.npy").touch()
    np.save("none.npy", np.zeros((0, 4, 4)))
    np.save("four.npy", np.zeros((2, 2, 2, 2)))
    options = {"info": [], "observe": ["--box-mpc", 9, "--redshift", 9]}
    for name in ["nan.npy", "cut.npy", "empty.npy", "none.npy"] + ["four.npy"] * (
        command != "info"
    ):
        assert name in reion.refusal(command, name, *options.get(command, ["--box-mpc", 9]))
