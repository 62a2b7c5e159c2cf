"""Which peers there are, and which cases each one times."""

import json
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Peer:
    """A program timed by `peers/time_NAME.py`."""

    name: str
    environment: str | None  # `peers/ENVIRONMENT.yml`, or None for the project's own
    note: str
    variables: dict[str, str] = field(default_factory=dict)  # Set before its process starts.
    variants: tuple[str, ...] = ()  # Each is timed in its own process, and the quickest counts.


@dataclass(frozen=True)
class Job:
    """Cases that one process of a peer times together, because they share work."""

    peer: Peer
    cells: int | None  # Per side, if the cases have a grid.
    cases: tuple[str, ...]


VERSION_3 = Peer("21cmfast", "21cmfast", "21cmFAST 3.3.1")
VERSION_4 = Peer("21cmfast4", "21cmfast4", "21cmFAST 4.3.2")
COARSE = Peer(
    "21cmfast_coarse", "21cmfast", "21cmFAST 3.3.1 with no fine grid (wrong small-scale power)"
)
TOOLS21CM = Peer("tools21cm", "tools21cm", "tools21cm 2.4.3, always on one thread")
SENSE = Peer("21cmsense", "21cmsense", "21cmSense 3.0.0")
BEORN = Peer("beorn", "beorn", "BEoRN 2.1.2, only its painting of bubbles and their overlap")
ZREION = Peer(
    "zreion_numpy", None, "our NumPy stand-in for zreion (not on PyPI), always on one thread"
)
PYTORCH_DEFAULT = Peer(
    "pytorch_default", "pytorch", "PyTorch 2.13 as it comes, always eager and in single precision"
)
PYTORCH_TUNED = Peer(
    "pytorch_tuned",
    "pytorch",
    "PyTorch 2.13 with channels last, memory kept by malloc, activations in place, fused Adam, "
    "inference mode, and autocast for bf16",
    variables={"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "17000000000"},
    variants=("eager", "compile"),
)
EMCEE = Peer(
    "emcee", "emcee", "emcee 3.1.6 with its default moves, one point per call, the network in NumPy"
)
EMCEE_VECTORISED = Peer(
    "emcee_vectorised", "emcee", "emcee 3.1.6 with its default moves and vectorize=True"
)

LIGHTCONES = ("lightcone_cv", "lightcone_mi", "lightcone_fs")
STAGES = ("initial_conditions", "ionize_cv", "ionize_mi", "ionize_fs")
# The cases that read the halo catalogue, and their cells per side.
HALO_CASES = {"transfer": 128, "transfer_256": 256}
NETWORK_CASES = tuple(json.loads(Path(__file__).with_name("network_cases.json").read_text()))
# pytorch_default has no bf16, so one measurement stands beside both of these.
CNN_TRAINING = ("cnn_train", "cnn_train_bf16")

# Quickest first. reion runs once, after a case's first job, so it sits between the two versions.
JOBS = (
    Job(TOOLS21CM, 256, ("power",)),
    Job(ZREION, 256, ("zreion",)),
    *(
        Job(TOOLS21CM, 256, (case,))
        for case in ("friends_of_friends", "cylindrical", "cell_moving")
    ),
    Job(SENSE, 256, ("sensitivity",)),
    *(Job(TOOLS21CM, 256, (case, f"{case}_tools21cm")) for case in ("rays_small", "rays_large")),
    Job(TOOLS21CM, 256, ("spherical_average",)),
    *(Job(peer, None, ("chain",)) for peer in (EMCEE_VECTORISED, EMCEE)),
    *(
        Job(peer, None, (case,))
        for case in NETWORK_CASES
        if case not in CNN_TRAINING
        for peer in (PYTORCH_DEFAULT, PYTORCH_TUNED)
    ),
    Job(PYTORCH_DEFAULT, None, CNN_TRAINING),
    *(Job(PYTORCH_TUNED, None, (case,)) for case in CNN_TRAINING),
    *(Job(BEORN, cells, (case,)) for case, cells in HALO_CASES.items()),
    *(
        Job(peer, cells, tuple(f"{case}_{cells}" for case in LIGHTCONES))
        for cells in (64, 160)
        for peer in (VERSION_3, VERSION_4)
    ),
    Job(VERSION_3, 256, STAGES + LIGHTCONES),
    Job(VERSION_4, 256, STAGES + LIGHTCONES),
    Job(COARSE, 256, ("lightcone_cv",)),
)

PEERS = {job.peer.name: job.peer for job in JOBS}


def select_jobs(cases: list[str], peers: list[str]) -> list[Job]:
    """The jobs of these peers, cut down to these cases."""
    return [
        Job(job.peer, job.cells, wanted)
        for job in JOBS
        if job.peer.name in peers and (wanted := tuple(c for c in job.cases if c in cases))
    ]
