import os
from pathlib import Path

import h5py
import numpy as np
import pytest

SECONDS = 100 * 3.15576e13


@pytest.fixture
def config(reion):
    model = {"kind": "radiative_transfer", "recombinations": False}
    return reion.configuration(box={"cells": 20, "length_mpc": 40}, model=model)


@pytest.fixture
def halos():
    random = np.random.default_rng(1)
    return np.column_stack([10 ** random.uniform(8, 11, 300), random.uniform(0, 40, (300, 3))])


def ionize(config, *more):
    return ["ionize", config, "--density", "uniform", "-o", "x.npy", *more]


def test_a_catalogue_in_any_form_gives_one_map(reion, config, halos):
    np.save("halos.npy", halos)
    report = reion(*ionize(config, "--halos", "halos.npy"))
    assert report["photons_emitted"] == pytest.approx(1e43 * halos[:, 0].sum() * SECONDS, rel=1e-6)
    assert report["photons_absorbed"] == pytest.approx(report["photons_emitted"], rel=1e-6)
    expected = np.load("x.npy")
    assert 0.1 < expected.mean() < 0.9
    np.savetxt("halos.csv", 0.6766 * halos[::-1], delimiter=";", header="M;x;y;z", comments="")
    reion(*ionize(config, "--halos", "halos.csv", "--halo-units", "MSUN_H,mpc_h"))
    assert np.allclose(np.load("x.npy"), expected, atol=1e-3)


def test_bad_catalogues_are_refused(reion, config, halos):
    def refusal(table, *more):
        np.save("halos.npy", table)
        return reion.refusal(*ionize(config, "--halos", "halos.npy", *more))

    assert "mass" in refusal(halos * [-1, 1, 1, 1])
    assert "kpc" in refusal(halos * [1, 1e3, 1e3, 1e3])
    assert "Mpc/h" in refusal(halos * 0.6766)
    assert "does not use them" in refusal(halos, "--set", 'model={"kind": "zreion"}')
    assert "would replace" in reion.refusal(
        "ionize", config, "--density", "uniform", "--halos", "halos.npy", "-o", "halos.npy"
    )


def test_the_excursion_set_takes_halos(reion, halos):
    np.save("halos.npy", halos)
    for sources in ["power_law", "constant"]:
        model = {"sources": {"kind": sources}}
        config = reion.configuration(box={"cells": 20, "length_mpc": 40}, model=model)
        reion(*ionize(config, "--halos", "halos.npy"))
        heaviest = (halos[halos[:, 0].argmax(), 1:] // 2).astype(int)
        assert np.load("x.npy")[tuple(heaviest)] == 0
        assert np.load("x.npy").max() == 1


def test_the_spin_temperature_can_follow_the_gas(reion):
    model = {"kind": "radiative_transfer", "ionized_fraction": 0.2}
    config = reion.configuration(model={**model, "spectrum": {"x_rays": {"share": 0.01}}})
    report = reion("simulate", config, "-o", "hot.h5")
    assert report["mean_x_hi"] == pytest.approx(0.8, abs=1e-4)
    reion("simulate", config, "--set", "spin_temperature=gas", "-o", "cold.npy")
    with h5py.File("hot.h5") as file:
        factor = 1 - 2.7255 * 9 / file["gas_temperature"][...]
        expected = file["brightness_temperature"][...] * factor
    assert np.allclose(np.load("cold.npy"), expected, rtol=2e-3, atol=0.05)
    assert "lightcone" in reion.refusal("simulate", config, "--set", "lightcone.z_min=7")
    assert "no gas temperature" in reion.refusal(
        "simulate", reion.configuration(spin_temperature="gas")
    )


def test_a_lightcone_starts_with_the_box_at_its_first_node(reion):
    model = {"kind": "radiative_transfer", "sources": {"kind": "stellar", "zeta": 0.2}}
    for spin in ["saturated", "gas"]:
        config = reion.configuration(model=model, seed=5, spin_temperature=spin)
        box = reion("simulate", config, "-o", "box.npy")
        cone = reion("simulate", config, "--set", "lightcone.z_min=8", "-o", "cone.npy")
        assert cone["history"]["mean_x_hi"][0] == pytest.approx(box["mean_x_hi"], abs=1e-4)
        assert np.all(np.diff(cone["history"]["mean_x_hi"]) > -1e-3)
        assert np.allclose(np.load("cone.npy")[..., 0], np.load("box.npy")[..., 0], atol=0.1)


def test_a_tabulated_spectrum_matches_its_formula(reion, config):
    energy = np.geomspace(2e3, 13.6, 200)
    np.savetxt("spectrum.txt", np.column_stack([energy, energy**-2.0]))
    maps = []
    for spectrum in [
        '{"kind": "table", "file": "spectrum.txt"}',
        '{"kind": "power_law", "index": 1, "max_ev": 2000}',
    ]:
        more = ["--set", f"model.spectrum={spectrum}", "--set", "model.ionized_fraction=0.3"]
        reion("simulate", config, *more, "-o", "a.h5")
        with h5py.File("a.h5") as file:
            maps.append(np.median(file["gas_temperature"]))
    assert maps[0] == pytest.approx(maps[1], rel=0.05)


def test_an_n_body_catalogue(reion):
    path = Path(os.environ.get("REION_REFERENCE_DIR", "none")) / "public/pkdgrav_halos_z7.715.npy"
    if not path.exists():
        pytest.skip("REION_REFERENCE_DIR has no catalogue")
    config = reion.configuration(
        cosmology={"h": 0.68, "omega_m": 0.31, "omega_b": 0.045},
        box={"cells": 64, "length_mpc": 100 / 0.68},
        redshift=7.715,
        model={"kind": "radiative_transfer", "ionized_fraction": 0.5},
    )
    assert "Mpc/h" in reion.refusal(*ionize(config, "--halos", path))
    report = reion(*ionize(config, "--halos", path, "--halo-units", "msun_h,mpc_h"))
    emitted = report["amplitude"] * 1e43 * np.load(path)[:, 0].sum(dtype=float) / 0.68 * SECONDS
    assert report["photons_absorbed"] == pytest.approx(emitted, rel=1e-6)
    assert np.load("x.npy").mean() == pytest.approx(0.5, abs=1e-4)
