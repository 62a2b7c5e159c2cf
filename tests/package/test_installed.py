"""reion is installed, moved, and then linked by projects of their own."""

import os
import re
import subprocess

import numpy as np
import pytest

import reion

WARNINGS = "-O2 -Wall -Wextra -Werror"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, build):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def configure(source, folder, prefix, *options):
    flags = [f"-DCMAKE_{language}_FLAGS={WARNINGS}" for language in ("C", "CXX", "Fortran")]
    return [
        "cmake",
        "-GNinja",
        "-S",
        source,
        "-B",
        folder,
        f"-Dreion_ROOT={prefix}",
        *flags,
        *options,
    ]


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_a_cpp_host_links_the_main_library_alone(root, prefix, tmp_path, compiler):
    choice = f"-DCMAKE_CXX_COMPILER={compiler}"
    run(*configure(root / "examples/downstream", tmp_path, prefix, choice))
    run("cmake", "--build", tmp_path)
    table = np.loadtxt(run(tmp_path / "host", env={}).splitlines(), skiprows=1)
    assert np.all(np.diff(table[:, 1]) <= 0)
    assert table[0, 1] > 0.9 > 0.1 > table[-1, 1]
    libraries = run("ldd", tmp_path / "host")
    assert str(prefix) in libraries
    assert not re.search("dnnl|hdf5|mpi|python", libraries)


def test_c_and_fortran_hosts_give_the_numbers_of_python(root, prefix, tmp_path):
    run(*configure(root / "examples/c_and_fortran", tmp_path, prefix))
    run("cmake", "--build", tmp_path)
    lines = run("mpiexec", "-n", 3, tmp_path / "mpi_host").splitlines()
    for line, z in zip(lines, (10, 9, 8, 7), strict=True):
        mean = reion.simulate(box={"cells": 40, "length_mpc": 160}, redshift=z).mean_x_hi
        assert [float(x) for x in re.findall(r"\d\.\d+", line)] == pytest.approx(
            [mean] * 2, abs=1e-6
        )

    x = np.random.default_rng(1).normal(size=(50, 4))
    model = reion.train(tmp_path / "model", data={"inputs": x, "targets": x[:, :2]}, epochs=1)
    lines = run(tmp_path / "fortran_host", model.folder).splitlines()
    printed = {name: rest for name, *rest in map(str.split, lines)}
    box = reion.simulate(box={"cells": [24, 30, 36], "length_mpc": [96, 120, 144]})
    delta2 = reion.power_spectrum(box.brightness_mk, box.box_mpc, bins=4).delta2
    sizes = reion.bubble_sizes(box.neutral_fraction, box.box_mpc, below=True, rays=1e5)
    for name, wanted in {
        "mean_x_hi": box.mean_x_hi,
        "row": box.brightness_mk[1, 2, :3],
        "delta2": delta2,
        "mean_r_mpc": sizes.mean_r_mpc,
        "predicted": model.predict(delta2).values[0],
    }.items():
        np.testing.assert_allclose(np.array(printed[name], float), wanted, rtol=1e-5)
    assert "overdensity" in printed["refused"]


def test_pkg_config_gives_enough_to_link(root, prefix, tmp_path):
    path = ":".join(map(str, prefix.glob("lib*/pkgconfig")))
    options = {"env": os.environ | {"PKG_CONFIG_PATH": path}, "cwd": tmp_path}
    for compiler, package, sources in [
        ("g++", "reion", [root / "examples/downstream/host.cpp"]),
        (
            "gfortran",
            "reion_c",
            [
                prefix / "include/reion/c/reion.f90",
                root / "examples/c_and_fortran/fortran_host.f90",
            ],
        ),
    ]:
        flags = run("pkg-config", "--cflags", "--libs", package, **options).split()
        folder = run("pkg-config", "--variable=libdir", package, **options).strip()
        run(compiler, *sources, *flags, f"-Wl,-rpath,{folder}", **options)
        assert "x_hi" in run(tmp_path / "a.out").lower()


def test_the_installed_command_and_package_find_their_model(prefix, tmp_path):
    (tmp_path / "bands.csv").write_text("k_per_mpc,delta2,error\n0.2,17,3\n")
    command = [prefix / "bin/reion", "infer", "igm", "bands.csv", "--redshift", 8]
    assert "x_hii" in run(*command, cwd=tmp_path, env={})
    (packages,) = prefix.glob("lib*/python*/site-packages")
    program = "import reion; print(reion.__file__, reion.infer('bands.csv', 8).names)"
    printed = run("python", "-c", program, cwd=tmp_path, env=os.environ | {"PYTHONPATH": packages})
    assert printed.startswith(str(packages))
    assert "x_hii" in printed


@pytest.mark.parametrize(("missing", "from_source"), [("xtensor", False), ("FFTW", True)])
def test_a_missing_dependency_is_named_in_one_line(root, prefix, tmp_path, missing, from_source):
    options = [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{missing}=ON",
        *[f"-DREION_SOURCE={root}"] * from_source,
    ]
    command = configure(root / "examples/downstream", tmp_path, prefix, *options)
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert re.search(rf"^ +reion needs {missing}.*CMAKE_PREFIX_PATH$", done.stderr, re.MULTILINE)


def test_inside_another_project_only_the_main_library_is_built(root, prefix, tmp_path):
    absent = [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("HDF5", "dnnl", "Catch2", "fmt")
    ]
    run(
        *configure(
            root / "examples/downstream", tmp_path, prefix, f"-DREION_SOURCE={root}", *absent
        )
    )
    steps = run("ninja", "-C", tmp_path, "-t", "commands", "all")
    assert set(re.findall(r"CMakeFiles/(\w+)\.dir", steps)) == {"host", "reion"}
