import h5py
import numpy as np
import pytest


def test_matches_numpy_and_leaves_empty_bins_null(reion):
    first, second = np.random.default_rng(1).standard_normal((2, 9, 14, 11))
    np.save("a.npy", first)
    np.save("b.npy", first + second)
    sides, edges = (50, 70, 61), [0.01, 0.02, 0.2, 0.5, 0.9]
    report = reion(
        *("power", "a.npy", "--cross", "b.npy", "--box-mpc", "50,70,61"),
        *("--edges-per-mpc", ",".join(map(str, edges))),
    )
    axes = [2 * np.pi * np.fft.fftfreq(n, s / n) for n, s in zip(first.shape, sides, strict=True)]
    k = np.sqrt(sum(axis**2 for axis in np.ix_(*axes)))
    power = (np.fft.fftn(first) * np.fft.fftn(first + second).conj()).real
    modes = np.histogram(k, edges)[0]
    assert report["modes"] == list(modes)
    assert report["power"][0] is report["k_per_mpc"][0] is report["delta2"][0] is None
    for key, values in [("k_per_mpc", k), ("power", power * np.prod(sides) / first.size**2)]:
        sums = np.histogram(k, edges, weights=values)[0]
        assert report[key][1:] == pytest.approx(sums[1:] / modes[1:], rel=1e-9)


def test_our_files_know_their_box_and_the_table_can_be_loaded(reion):
    reion("simulate", reion.configuration(), "-o", "a.h5")
    report = reion("power", "--box-mpc", "40,48,56", "a.h5:brightness_temperature", "--bins", 4)
    table = np.loadtxt(reion.run("power", "a.h5", "--bins", 4).stdout.splitlines())
    assert table[:, 2] == pytest.approx(report["delta2"], rel=1e-5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--box-mpc"),
        (["--box-mpc", "1,2"], "one or three"),
        (["--box-mpc", "nan"], "nan"),
        (["--box-mpc", "9", "--bins", "0"], "bins is 0"),
        (["--box-mpc", "9", "--edges-per-mpc", "2,1"], "must rise"),
        (["--box-mpc", "9", "--cross", "b.npy"], "4x4x5"),
    ],
)
def test_bad_input(reion, arguments, cause):
    np.save("a.npy", np.ones((4, 4, 4)))
    np.save("b.npy", np.ones((4, 4, 5)))
    assert cause in reion.refusal("power", "a.npy", *arguments)


def test_a_map_is_measured_in_two_dimensions(reion):
    sky = np.random.default_rng(1).standard_normal((12, 10))
    np.save("map.npy", sky)
    report = reion("power", "map.npy", "--box-mpc", "24,20", "--edges-per-mpc", "0,99")
    assert report["power"] == pytest.approx([4 * np.mean(sky**2)])
    assert "line of sight" in reion.refusal("power", "map.npy", "--box-mpc", 9, "--cylindrical")


def test_chunks_of_a_lightcone_are_measured_as_boxes(reion):
    reion("simulate", reion.configuration(lightcone={"z_min": 8, "z_max": 9}), "-o", "a.h5")
    options = ["--cylindrical", "--bins", 2, "--taper", "Hann"]
    chunks = reion("power", "a.h5", "--chunks", 2, *options)["chunks"]
    assert 8 < chunks[0]["redshift"] < 8.5 < chunks[1]["redshift"] < 9
    depth = chunks[1]["slices"]
    with h5py.File("a.h5") as file:
        np.save("last.npy", file["brightness_temperature"][..., depth : 2 * depth])
    alone = reion("power", "last.npy", "--box-mpc", f"40,48,{4 * depth}", *options)
    assert np.allclose(alone["power"], chunks[1]["power"])
    text = reion.run("power", "a.h5", "--chunks", 2, "--csv", *options).stdout
    table = np.genfromtxt(text.splitlines(), delimiter=",", names=True)
    assert list(table["power"][4:]) == list(np.ravel(chunks[1]["power"]))
