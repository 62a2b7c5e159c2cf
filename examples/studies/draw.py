"""Draw the figures of the study whose results arrive on standard input."""

import importlib
import json
import sys
from pathlib import Path

import matplotlib as mpl


def main() -> None:
    text = sys.stdin.read()
    if not text:
        return
    mpl.use("agg")
    mpl.rcParams.update({"figure.constrained_layout.use": True, "font.size": 9, "savefig.dpi": 80})
    study = json.loads(text)
    name, folder, results = study["study"], Path(study["folder"]), study["results"]
    for key, value in results.items():
        if not isinstance(value, dict):
            print(f"{key}: {value}")
    print(f"wrote {folder / name}.json")
    if not study["figures"]:
        return
    drawer = importlib.import_module(f"draw_{name}")
    for title, figure in drawer.figures(results, study["figures"]).items():
        path = folder / f"{name}_{title}.png"
        partial = path.with_name(f".{path.name}")
        figure.savefig(partial, metadata={"Software": None})
        partial.replace(path)
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
