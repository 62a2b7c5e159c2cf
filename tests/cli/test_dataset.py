import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

ZREION = {"model": {"kind": "zreion"}, "priors": {"model.z_mean": {"uniform": [7, 9]}}}
CONES = {**ZREION, "lightcone": {"z_min": 6, "z_max": 11, "step": 1.05}}
FINISHED = [".lock", "dataset.json", "samples.h5"]


def make(reion, folder, *arguments):
    """Standard error has the estimate and the progress, so it need not be empty."""
    done = reion.run("dataset", "config.json", "-o", folder, "--json", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def start(reion):
    """Starts the command, and kills it at the end of the test if it still runs."""
    processes = []

    def start(folder, *arguments, env=None, **options):
        command = [reion.command, "dataset", "config.json", "-o", folder, "--json", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, env=env or {}, **pipes, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def stop_when(process, condition):
    """Stops the process at a moment when the condition holds, unless it ends first."""
    while True:
        os.kill(process.pid, signal.SIGSTOP)
        if not os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]):
            return False
        if condition():
            return True
        os.kill(process.pid, signal.SIGCONT)
        time.sleep(0.0003)


def kill_at(start, pattern, *arguments):
    """Kills a run while its folder has such a file. A run that slips past is undone."""
    Path("set").mkdir(exist_ok=True)
    shutil.copytree("set", "before")
    for _ in range(20):
        process = start("set", *arguments)
        if stop_when(process, lambda: any(Path("set").glob(pattern))):
            break
        shutil.rmtree("set")
        shutil.copytree("before", "set")
    process.kill()
    assert process.wait() == -signal.SIGKILL
    shutil.rmtree("before")


def contents(folder):
    arrays = {}
    with h5py.File(f"{folder}/samples.h5") as file:
        file.visititems(
            lambda name, x: arrays.update({name: x[...]} if isinstance(x, h5py.Dataset) else {})
        )
    return arrays


def assert_same_as_one_run(reion, folder):
    make(reion, "whole", "--threads", 1)
    np.testing.assert_equal(contents(folder), contents("whole"))
    assert reion("info", folder)["checksum"] == reion("info", "whole")["checksum"]
    assert sorted(path.name for path in Path(folder).iterdir()) == FINISHED


def test_h5py_finds_every_parameter_seed_and_unit(reion):
    units = {"model.k0_h_per_mpc": "h/Mpc", "cosmology.omega_m": "", "cosmology.n_s": ""}
    priors = {key: {"uniform": [0.3, 0.9]} for key in units}
    reion.configuration(**{**CONES, "priors": priors}, count=3, accept={"z50": [7, 9]})
    done = reion.run("dataset", "config.json", "-o", "set")
    assert re.match(r"3 samples to make.* s, .* GB of memory, .* GB of disk", done.stderr)
    assert done.stdout.startswith("set holds 3 samples")
    with h5py.File("set/samples.h5") as file:
        assert (file.attrs["format_version"], file.attrs["product"]) == (1, "dataset")
        assert json.loads(file.attrs["configuration"])["model"]["b0"] == 0.593
        assert {key: x.attrs["units"] for key, x in file["parameters"].items()} == units
        assert dict(file["slices"].attrs) == {"units": "mK", "axes": "sample,slice,x,y"}
        assert file["slices"].shape == (3, 30, 10, 12)
        assert list(file["index"]) == [0, 1, 2]
        assert len({*file["density_seed"], *file["sample_seed"]}) == 6
        assert sorted(file["labels"]) == ["delta_z", "z25", "z50", "z75"]
    assert reion("info", "set") == reion("info", "set/samples.h5")


@pytest.mark.parametrize("when", [{"redshift": 8}, {"lightcone": {"z_min": 6, "z_max": 12}}])
def test_a_sample_is_what_simulate_makes_of_its_record(reion, when):
    priors = {"model.sources.f_star10": {"log_uniform": [0.03, 0.1]}}
    reion.configuration(**when, priors=priors, count=2, products={"cube": {}})
    make(reion, "set")
    arrays = contents("set")
    reion.configuration(**when, seed=int(arrays["density_seed"][1]))
    drawn = f"model.sources.f_star10={arrays['parameters/model.sources.f_star10'][1]}"
    result = reion("simulate", "config.json", "--set", drawn, "-o", "one.npy")
    np.testing.assert_array_equal(arrays["cube"][1], np.load("one.npy"))
    label = "mean_x_hi" if "redshift" in when else "z25"
    assert arrays[f"labels/{label}"][1] == result[label]


def test_kills_at_any_moment_lose_nothing_and_repeat_nothing(reion, start):
    reion.configuration(**CONES, count=60, accept={"z50": [7.5, 9]})
    kill_at(start, "dataset.json")
    assert reion("info", "set")["count"] == 0
    make(reion, "set", "--shard", "1/3")
    # While a part is being written.
    kill_at(start, "parts/.reion-*", "--shard", "0/3")
    kept = reion("info", "set")["count"]
    assert 20 <= kept < 40
    assert make(reion, "set", "--shard", "0/3")["made"] == 40 - kept
    # While the parts are being joined.
    kill_at(start, ".reion-*", "--threads", "2")
    assert not Path("set/samples.h5").exists()
    assert reion("info", "set")["count"] == 60
    assert make(reion, "set")["made"] == 0
    assert_same_as_one_run(reion, "set")


def test_a_long_run_stores_as_it_goes(reion, start):
    reion.configuration(**CONES, count=100_000)
    kill_at(start, "parts/*.h5", "--threads", "2")
    count = reion("info", "set")["count"]
    assert count > 0
    # Both threads were cut off, so a sample may be missing below the last one.
    reion.configuration(**CONES, count=count + 20)
    assert make(reion, "set")["made"] >= 20
    make(reion, "whole")
    np.testing.assert_equal(contents("set")["slices"][: count + 20], contents("whole")["slices"])


@pytest.mark.parametrize("handling", [signal.SIG_IGN, signal.SIG_DFL])
def test_a_full_disk_during_an_extension_keeps_the_older_samples(reion, start, handling):
    def limit():
        signal.signal(signal.SIGXFSZ, handling)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    reion.configuration(**CONES, count=20)
    make(reion, "set", "--set", "count=16")
    process = start("set", preexec_fn=limit)
    error = process.communicate()[1]
    assert process.returncode != 0
    assert handling == signal.SIG_DFL or "cannot write set/samples.h5" in error
    assert len(contents("set")["index"]) == 16
    assert make(reion, "set")["made"] == 0
    assert_same_as_one_run(reion, "set")


@pytest.mark.parametrize("prefix", ["OMPI_COMM_WORLD", "PMI"])
def test_ranks_share_the_work_and_one_reports(reion, start, prefix):
    reion.configuration(**ZREION, count=10, accept={"mean_x_hi": [0.2, 0.8]})
    # The second time, there is nothing left to do.
    for _ in range(2):
        ranks = [
            start("set", env={f"{prefix}_RANK": str(i), f"{prefix}_SIZE": "3"}) for i in range(3)
        ]
        report = json.loads("".join(rank.communicate()[0] for rank in ranks))
        assert [rank.returncode for rank in ranks] == [0, 0, 0]
        assert (report["count"], report["complete"]) == (10, True)
        assert report["made"] <= 4
    assert_same_as_one_run(reion, "set")


@pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun")
def test_mpirun(reion):
    reion.configuration(**ZREION, count=5)
    allowed = ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"]
    done = subprocess.run(
        ["mpirun", "-n", "2", reion.command, "dataset", "config.json", "-o", "set", "--json"],
        env=os.environ | dict.fromkeys(allowed, "1"),
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["made"] in (2, 3)
    assert_same_as_one_run(reion, "set")


def test_the_slurm_script(reion, root):
    reion.configuration(**ZREION, count=5)
    slurm = {"REION": reion.command, "SLURM_ARRAY_TASK_COUNT": "2", "SLURM_CPUS_PER_TASK": "2"}
    for task, count in (("1", 2), ("0", 5)):
        script = [root / "examples/slurm_array.sh", "config.json", "set"]
        subprocess.run(script, env=slurm | {"SLURM_ARRAY_TASK_ID": task}, check=True)
        assert reion("info", "set")["count"] == count
    assert_same_as_one_run(reion, "set")


def test_processes_with_overlapping_shards_repeat_no_sample(reion, start):
    reion.configuration(**ZREION, count=12)
    for process in [start("set", "--shard", shard) for shard in ("0/2", "0/3", "1/2")]:
        error = process.communicate()[1]
        assert process.returncode == 0, error
    assert_same_as_one_run(reion, "set")


def test_memory_is_flat_over_1000_samples(reion, start):
    """Both runs end with a join. The 1000 cubes are 33 MB."""
    box = {"cells": 20, "length_mpc": 80}
    reion.configuration(**ZREION, box=box, products={"cube": {}})

    def peak_mb(count):
        process = start(f"set{count}", "--set", f"count={count}", "--threads", "1")
        peak = None
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = re.search(r"VmHWM:\s*(\d+)", status) or peak
            time.sleep(0.002)
        assert process.returncode == 0
        return int(peak[1]) / 1000

    assert peak_mb(1000) - peak_mb(200) < 4


def test_refusals_change_nothing(reion):
    reion.configuration(**ZREION, count=2)
    command = ("dataset", "config.json", "-o", "set")
    assert "I/N" in reion.refusal(*command, "--shard", "3")
    assert "count from 0" in reion.refusal(*command, "--shard", "3/3")
    assert "none of" in reion.refusal(
        *command, "--set", "priors=null", "--set", "accept.mean_x_hi=[2,3]"
    )
    assert "cannot make the folder" in reion.refusal("dataset", "config.json", "-o", "config.json")
    make(reion, "set")
    before = {path: path.read_bytes() for path in Path("set").iterdir()}
    done = reion.run(*command, "--set", "model.alpha=0.3", "--set", "count=3")
    assert (done.returncode, done.stdout) == (2, "")
    assert "model.alpha is 0.2, but here it is 0.3" in done.stderr
    assert {path: path.read_bytes() for path in Path("set").iterdir()} == before


@pytest.fixture
def foreign(reion):
    """A set of three lightcones, and the same as another code's files."""
    reion.configuration(**CONES, count=3, products={"cube": {}, "slices": {}, "history": {}})
    make(reion, "ours")
    arrays = contents("ours")
    Path("theirs").mkdir()
    for i, cube in enumerate(arrays["cube"]):
        np.save(f"theirs/{i}.npy", cube.astype(np.float64))
    return arrays


def import_table(text):
    Path("theirs/labels.csv").write_text(text)
    return ("--import", "theirs/labels.csv")


def test_an_import_gives_the_same_products_and_grows_by_rows(reion, foreign):
    rows = "File,Z50,Density Seed,notes\n0.npy,7.5,11,checked\n1.npy,8,11,\n"
    assert make(reion, "set", *import_table(rows))["count"] == 2
    assert make(reion, "set", *import_table(rows + "2.npy,9,12\n"))["made"] == 1
    arrays = contents("set")
    for name in ("cube", "slices", "slices_redshift"):
        np.testing.assert_array_equal(arrays[name], foreign[name])
    assert list(arrays["labels/z50"]) == [7.5, 8, 9]
    assert list(arrays["density_seed"]) == [11, 11, 12]
    done = reion.run("dataset", "config.json", "-o", "set", *import_table(rows.replace("7.5", "7")))
    assert "imported.0.labels.z50 is 7.5, but here it is 7.0" in done.stderr
    assert "imported" in reion.run("dataset", "config.json", "-o", "set").stderr


def test_an_import_cuts_a_longer_lightcone_at_its_own_redshifts(reion, foreign):
    reion.configuration(lightcone={"z_min": 5.5, "z_max": 12}, model={"kind": "zreion"})
    reion("simulate", "config.json", "-o", "theirs/long.h5")
    reion.configuration(**CONES, products={"cube": {}})
    make(reion, "set", *import_table("file\nlong.h5\n"))
    with h5py.File("theirs/long.h5") as file:
        first = np.argmin(abs(file["slices/redshift"][:] - 6))
        expected = file[file.attrs["main_dataset"]][:, :, first : first + foreign["cube"].shape[3]]
    np.testing.assert_array_equal(contents("set")["cube"][0], expected)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("short.npy,1", "short.npy has 50 slices"),
        ("narrow.npy,1", "has 9 cells along axis 0, but 10 are needed"),
        ("nan.npy,1", "NaN"),
        ("absent.npy,1", "absent.npy"),
        (",1", "line 2 names no file"),
        ("0.npy,1.5", "line 2: density_seed must be a whole number"),
    ],
)
def test_an_import_that_does_not_fit_leaves_no_folder(reion, foreign, row, message):
    cube = foreign["cube"][0]
    np.save("theirs/short.npy", cube[:, :, :50])
    np.save("theirs/narrow.npy", cube[:9])
    np.save("theirs/nan.npy", np.where(cube > 20, np.nan, cube))
    table = import_table(f"file,density_seed\n{row}\n")
    done = reion.run("dataset", "config.json", "-o", "set", *table)
    assert done.returncode == 2
    assert message in done.stderr
    assert not Path("set").exists()
