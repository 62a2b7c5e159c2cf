"""Install each peer on demand, in a conda environment of its own under `.peers/`."""

import functools
import os
import shutil
import sys
from pathlib import Path

from processes import RunError, run

CHECKOUT = Path(__file__).resolve().parents[1]
RECIPES = CHECKOUT / "benchmarks" / "peers"
INSTALLED = CHECKOUT / ".peers"


def find_conda() -> str:
    candidates = map(shutil.which, ("micromamba", "mamba", "conda"))
    conda = os.environ.get("REION_CONDA") or next(filter(None, candidates), None)
    if conda is None:
        raise RunError("installing it needs micromamba, mamba or conda on the PATH")
    return conda


@functools.cache
def python_of(environment: str | None) -> Path:
    """The environment's interpreter, installed first if it is missing, partial or out of date."""
    if environment is None:
        return Path(sys.executable)
    recipe, prefix = RECIPES / f"{environment}.yml", INSTALLED / environment
    stamp = prefix / "installed.yml"
    if not stamp.exists() or stamp.read_bytes() != recipe.read_bytes():
        conda = find_conda()
        print(f"Installing {environment} in {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        # Source packages must be built by the environment's own compiler.
        env = {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}", "PIP_NO_CACHE_DIR": "1"}
        run(conda, "env", "create", "--yes", "--quiet", "--prefix", prefix, "-f", recipe, env=env)
        shutil.copyfile(recipe, stamp)
    return prefix / "bin" / "python"


def private_home() -> dict[str, str]:
    """Variables that keep the peers' caches and settings out of the user's home folder."""
    home = INSTALLED / "home"
    home.mkdir(parents=True, exist_ok=True)
    return dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(home))
