"""Check that includes point up the list of modules, and that libraries stay where they belong."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

MODULES = (
    *("core", "cosmology", "density", "sources", "ionization", "signal", "statistics"),
    *("telescope", "inference", "io", "pipeline", "datasets", "nn", "learning", "c", "python"),
)
COMPILED_ONLY = ("hwy/", "boost/", "Eigen/", "fftw3", "omp.h", "oneapi/", "dnnl", "highfive/")
INCLUDE = re.compile(r'^#include [<"](?:reion/)?([^>"]+)', re.MULTILINE)


def faults(path: Path, module: str, *, public: bool) -> Iterator[str]:
    if module not in MODULES:
        yield f"{module} is not in the list of modules"
        return
    allowed = ("core", "nn") if module == "nn" else MODULES[: MODULES.index(module) + 1]
    for name in INCLUDE.findall(path.read_text()):
        folder = name.partition("/")[0]
        if folder in MODULES and folder not in allowed:
            yield f"{module} may not include {name}"
        if public and name.startswith(COMPILED_ONLY):
            yield f"a public header may not include {name}"
        if (
            name.startswith("io/hdf5/")
            and module in ("io", "pipeline")
            and "hdf5" not in path.parts
        ):
            yield f"reion::reion may not include {name}"


def main(root: Path) -> int:
    found = [
        f"{path.relative_to(root)}: {fault}"
        for folder in (root / "include/reion", root / "src")
        for path in sorted(folder.glob("*/**/*.[ch][pu]*"))
        for fault in faults(path, path.relative_to(folder).parts[0], public=folder.name != "src")
    ]
    print("\n".join(found) or "includes point the right way")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(__file__).resolve().parents[1]))
