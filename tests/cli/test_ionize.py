import h5py
import numpy as np
import pytest


@pytest.fixture
def peer(root):
    return lambda name: root / f"tests/data/21cmfast/B32_z8_{name}.npy"


@pytest.fixture
def config(reion):
    model = {"filter": "top_hat", "sources": {"kind": "constant"}}
    return reion.configuration(box={"length_mpc": 125}, redshift=8, model=model)


def test_matches_21cmfast(reion, peer, config):
    report = reion(
        "ionize", config, "--density", peer("density"), "--velocity", peer("velocity"), "-o", "a.h5"
    )
    expected = np.load(peer("MI_tophat_xHI"))
    assert report["mean_x_hi"] == pytest.approx(expected.mean(), abs=5e-4)
    with h5py.File("a.h5") as file:
        assert np.mean((file[file.attrs["main_dataset"]][...] == 0) != (expected == 0)) < 1e-3
        error = file["brightness_temperature"][...] - np.load(peer("MI_tophat_Tb"))
        assert np.median(abs(error)) < 5e-3


def test_byte_order_axis_order_and_container_do_not_matter(reion, peer, config):
    density = np.load(peer("density"))[:, :20, :27]
    np.save("plain.npy", density)
    np.save("other.npy", np.asfortranarray(density.astype(">f4")))
    with h5py.File("MANY.H5", "w") as file:
        file["fields/delta"] = density
        file["decoy"] = -density
    results = []
    for field in ["plain.npy", "other.npy", "MANY.H5:fields/delta"]:
        reion("ionize", config, "--density", field, "-o", "x.npy")
        results.append(np.load("x.npy"))
    assert results[0].shape == density.shape
    assert all(np.array_equal(results[0], other) for other in results)


def test_what_the_configuration_leaves_out_comes_from_the_file(reion):
    config = reion.configuration(redshift=9, cosmology={"sigma_8": 0.9})
    expected = reion("simulate", config, "-o", "box.h5")
    arguments = [
        "ionize",
        reion.configuration(box={}),
        "--density",
        "box.h5:density",
        "-o",
        "x.npy",
    ]
    assert reion(*arguments) == {**expected, "files": ["x.npy"]}
    assert reion(*arguments, "--set", "box.length_mpc=99")["length_mpc"] == [99, 99, 99]
    assert "brightness" in reion.refusal(*arguments[:3], "box.h5", "-o", "x.npy")


def test_a_uniform_density_is_uniformly_ionized(reion):
    report = reion("ionize", reion.configuration(), "--density", "uniform", "-o", "x.npy")
    assert np.allclose(np.load("x.npy"), np.full((10, 12, 14), report["mean_x_hi"]))
    assert 0.3 < report["mean_x_hi"] < 0.5


def test_zreion_says_when_the_density_is_from_another_redshift(reion, peer):
    arguments = ["ionize", reion.configuration(model={"kind": "zreion"}), "-o", "a.h5"]
    assert "note" not in reion(*arguments, "--density", peer("density"))
    report = reion(*arguments, "--density", peer("density"), "--set", "redshift=7.5")
    assert "z_mean = 8" in report["note"]
    with h5py.File("a.h5") as file:
        assert np.array_equal(file["neutral_fraction"], file["reionization_redshift"][...] <= 7.5)


def test_bad_fields_are_refused(reion, peer, config):
    density = np.load(peer("density"))

    def refusal(field, *arguments):
        np.save("in.npy", field)
        return reion.refusal("ionize", config, "--density", "in.npy", *arguments)

    assert "would replace the input" in refusal(density, "-o", "./in.npy")
    assert "overdensity" in refusal(1 + density, "-o", "x.npy")
    assert "32x32x32" in refusal(density[1:], "-o", "x.npy", "--velocity", peer("velocity"))
    assert "--set redshift" in refusal(density, "-o", "x.npy", "--set", "lightcone.z_min=7")
    density[3, 4, 5] = np.nan
    assert "NaN in cell (3, 4, 5)" in refusal(density, "-o", "x.npy")
