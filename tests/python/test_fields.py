"""The package gives the numbers of the command, from arrays as users hold them."""

import tracemalloc

import h5py
import matplotlib as mpl
import numpy as np
import pytest
from astropy import cosmology, units

import reion

SIDES = [80, 96, 120]
BOX = {"cells": [20, 24, 30], "length_mpc": SIDES}
same = np.testing.assert_array_equal


@pytest.fixture(scope="module")
def box():
    return reion.simulate(box=BOX, redshift=7.5)


@pytest.mark.parametrize("kind", ["excursion_set", "zreion", "radiative_transfer"])
def test_simulations_equal_the_command(command, kind):
    file = command.configuration(box=BOX, model={"kind": kind}, lightcone={"step": 1.1})
    printed = command("simulate", file, "--set", "seed=4", "-o", "cone.h5")
    cone = reion.simulate_lightcone(file, seed=np.int64(4), all_fields=True)
    assert cone.z50 == printed["z50"]
    same(cone.brightness_mk, reion.read_field("cone.h5"))
    same(cone.density, h5py.File("cone.h5")["density"])
    assert cone.configuration["lightcone"]["step"] == 1.1
    assert len(cone.redshifts) == cone.brightness_mk.shape[2]

    command("simulate", file, "--set", "redshift=7", "--set", "precision=double", "-o", "box.npy")
    same(reion.simulate(file, redshift=7, precision="double").brightness_mk, np.load("box.npy"))


def test_own_fields_give_the_simulated_ones(box):
    own = reion.ionize(box.density, SIDES, 7.5)
    assert own.density is box.density
    same(own.brightness_mk, box.brightness_mk)
    same(reion.brightness(box.density, box.neutral_fraction, SIDES, 7.5), box.brightness_mk)
    assert reion.ionize(box.density, SIDES, 7.5, brightness=False).brightness_mk is None
    with pytest.warns(UserWarning, match="z_mean"):
        reion.ionize(box.density, SIDES, 7.5, model={"kind": "zreion"})

    lit = reion.ionize(
        np.zeros((16, 16, 16)),
        16,
        8,
        halos=[[1e11, 3.5, 8.5, 12.5]],
        model={"kind": "radiative_transfer"},
    )
    assert lit.neutral_fraction[3, 8, 12] == 0 < lit.neutral_fraction[12, 8, 3]
    assert lit.photons["photons_absorbed"] == pytest.approx(lit.photons["photons_emitted"])
    flat = reion.simulate(linear_field=np.zeros((6, 8, 10)), box={"length_mpc": 40})
    assert (flat.density.shape, flat.density.dtype) == ((6, 8, 10), np.float64)
    assert np.abs(flat.density).max() < 1e-12


def test_statistics_and_the_telescope_equal_the_command(command, box):
    np.save("tb.npy", box.brightness_mk)
    np.save("map.npy", box.brightness_mk[..., 0])
    np.save("x.npy", box.neutral_fraction)
    np.save("v.npy", velocity := 300 * box.density)
    where = ("--box-mpc", "80,96,120")

    def agrees(result, printed, *names):
        for name in names:
            same(getattr(result, name), np.array(printed[name], float))

    power = reion.power_spectrum(box.brightness_mk, SIDES, cross=box.neutral_fraction, taper="hann")
    printed = command("power", "tb.npy", *where, "--cross", "x.npy", "--taper", "hann")
    agrees(power, printed, "k_per_mpc", "delta2", "modes", "delta2_error")
    flat = reion.power_spectrum(box.brightness_mk[..., 0], SIDES[:2])
    agrees(flat, command("power", "map.npy", "--box-mpc", "80,96"), "delta2")
    table = reion.cylindrical_spectrum(box.brightness_mk, SIDES)
    agrees(table, command("power", "tb.npy", *where, "--cylindrical"), "power", "k_par_per_mpc")

    sizes = reion.bubble_sizes(box.neutral_fraction, SIDES, below=True, rays=1e4)
    agrees(sizes, command("bubbles", "x.npy", *where, "--below", "--rays", 10000), "r_dp_dr")
    printed = command("bubbles", "x.npy", *where, "--method", "friends_of_friends")
    same(reion.friends_of_friends(box.neutral_fraction >= 0.5, SIDES), printed["volume_mpc3"])
    printed = command("bubbles", "x.npy", *where, "--method", "spherical_average")
    agrees(reion.spherical_average(box.neutral_fraction, SIDES), printed, "fraction")

    where += ("--redshift", 7.5, "-o", "out.npy")
    printed = command("observe", "tb.npy", *where, "--set", "telescope.wedge=optimistic")
    same(reion.observe(box.brightness_mk, SIDES, 7.5, wedge="optimistic"), np.load("out.npy"))
    signal = reion.power_spectrum(box.brightness_mk, SIDES)
    errors = reion.sensitivity(7.5, signal=signal, wedge="optimistic")
    same(errors.total_mk2, [np.inf if x is None else x for x in printed["total_mk2"]])
    command(
        "distort",
        "tb.npy",
        *where,
        "--real-space",
        "--velocity",
        "v.npy",
        "--velocity-unit",
        "km_per_s",
    )
    moved = reion.move_cells(box.brightness_mk, velocity, SIDES, 7.5, velocity_unit="km_per_s")
    same(moved, np.load("out.npy"))


def unaligned(cells):
    return np.frombuffer(b"\0" + cells.tobytes(), cells.dtype, offset=1).reshape(cells.shape)


@pytest.mark.parametrize(
    "held",
    [
        np.asfortranarray,
        lambda cells: np.pad(cells, 2)[2:-2, 2:-2, 2:-2],
        lambda cells: cells[::-1, :, ::-1].copy()[::-1, :, ::-1],
        lambda cells: cells.astype(">f4"),
        unaligned,
    ],
)
def test_any_layout_gives_the_same_numbers(box, held):
    same(reion.ionize(held(box.density), SIDES, 7.5).brightness_mk, box.brightness_mk)
    for measure, name in [(reion.power_spectrum, "power"), (reion.cylindrical_spectrum, "power")]:
        got, wanted = (getattr(measure(x, SIDES), name) for x in (held(box.density), box.density))
        np.testing.assert_allclose(got, wanted, rtol=1e-5)
    same(reion.observe(held(box.density), SIDES, 8), reion.observe(box.density, SIDES, 8))


def test_arrays_are_not_copied():
    cells = np.zeros((64, 64, 64), np.float32)
    cells.flags.writeable = False
    tracemalloc.start()
    result = reion.ionize(cells, 250, 8)
    reion.power_spectrum(cells.T, 250)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cells.nbytes / 4
    assert not result.neutral_fraction.flags.owndata


def test_astropy_cosmologies_and_lengths_are_taken(box):
    used = reion.simulate(box=BOX, cosmology=cosmology.WMAP9).configuration["cosmology"]
    assert used == pytest.approx(
        {"h": 0.6932, "omega_m": 0.2865, "omega_b": 0.04628, "sigma_8": 0.82, "n_s": 0.9608}
    )
    in_kpc = reion.power_spectrum(box.density, np.multiply(SIDES, 1000) * units.kpc)
    np.testing.assert_allclose(in_kpc.power, reion.power_spectrum(box.density, SIDES).power)
    for other, cause in [
        (cosmology.LambdaCDM(70, 0.3, 0.6, Ob0=0.05), "flat"),
        (cosmology.FlatwCDM(70, 0.3, w0=-0.9, Ob0=0.05), "constant"),
        (cosmology.FlatLambdaCDM(70, 0.3), "Ob0"),
    ]:
        with pytest.raises(ValueError, match=cause):
            reion.simulate(box=BOX, cosmology=other)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: reion.simulate(box=BOX, redshfit=8), "redshift"),
        (lambda x: reion.simulate(box={"cells": 100_000}), "GB of memory"),
        (lambda x: reion.simulate(box=BOX, lightcone={}), "simulate_lightcone"),
        (lambda x: reion.simulate("absent.json"), "absent.json"),
        (lambda x: reion.ionize(1 + x, SIDES, 8), "overdensity"),
        (lambda x: reion.ionize(x[0], SIDES, 8), "3 dimensions"),
        (lambda x: reion.ionize(x[:0], SIDES, 8), "cells"),
        (lambda x: reion.ionize(x, SIDES, 8, halos=np.ones((4, 9))), "halos"),
        (lambda x: reion.ionize(x, SIDES, 8, velocity=x[1:]), "velocity"),
        (lambda x: reion.brightness(x, x[1:] * 0, SIDES, 8), "19x24x30"),
        (lambda x: reion.power_spectrum(np.where(x > 0, np.nan, x), SIDES), "(?i)nan"),
        (lambda x: reion.power_spectrum(np.ma.masked_less(x, 0), SIDES), "masked"),
        (lambda x: reion.power_spectrum(x * 1j, SIDES), "real"),
        (lambda x: reion.power_spectrum(x, [1, 2]), "box_mpc"),
        (lambda x: reion.power_spectrum(x, SIDES, taper="Tukey"), "hann"),
        (lambda x: reion.power_spectrum(x, SIDES, line_of_sight=3), "axis"),
        (lambda x: reion.bubble_sizes(x, SIDES, rays=-1), "rays"),
        (lambda x: reion.observe(x, SIDES, [8, 9]), "redshift"),
        (lambda x: reion.observe(x, SIDES, []), "redshift"),
        (lambda x: reion.configure(threads=-1), "threads"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(box, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(box.density)
    assert reion.ionize(box.density, SIDES, 7.5).mean_x_hi == box.mean_x_hi


def test_plots_show_their_data(box):
    mpl.use("agg")
    cone = reion.simulate_lightcone(box=BOX, model={"kind": "zreion"})
    axes = reion.plot.lightcone(cone)
    same(axes.images[0].get_array(), cone.brightness_mk[0])
    for place, label in zip(axes.get_xticks(), axes.get_xticklabels(), strict=True):
        assert cone.redshifts[round(place)] == pytest.approx(float(label.get_text()), abs=0.02)
    same(reion.plot.history(cone).lines[-1].get_ydata(), cone.history_x_hi)
    power = reion.power_spectrum(box.brightness_mk, SIDES, bins=40)
    same(reion.plot.spectrum(power).lines[-1].get_ydata(), power.delta2[power.modes > 0])
    sizes = reion.bubble_sizes(box.neutral_fraction, SIDES, rays=1000)
    same(reion.plot.sizes(sizes).lines[-1].get_ydata(), sizes.r_dp_dr)
    assert len(reion.plot.posterior((["a", "b", "c"], np.eye(3)), [0, 0, 0]).axes) == 6
