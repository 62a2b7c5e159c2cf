"""The manual's examples are run here, or are parts of programs that the build runs."""

import json
import re
import shlex
import textwrap
from pathlib import Path

import matplotlib as mpl
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@each_page
def test_compiled_code_comes_from_an_example(page):
    patterns = ("*.c*", "downstream/*", "c_and_fortran/*")
    programs = [path.read_text() for name in patterns for path in ROOT.glob(f"examples/{name}")]
    for code in blocks(page, "(?:cpp|c|fortran|cmake)"):
        forms = [code, textwrap.indent(code, "  ")]
        assert any(form in program for program in programs for form in forms), code


@each_page
def test_commands_configurations_and_python_run(reion, page):
    (reion.folder / "examples").symlink_to(ROOT / "examples")
    for script in blocks(page, "sh"):
        for line in re.findall(r"^\./run reion (.*)", script.replace("\\\n", ""), re.MULTILINE):
            done = reion.run(*shlex.split(line, comments=True))
            assert done.returncode == 0, done.stderr
    for configuration in blocks(page, "jsonc"):
        Path("config.json").write_text(configuration)
        assert reion("simulate", "config.json", "--set", "box.cells=12")["shape"][0] == 12
    exec("".join(blocks(page, "python")), {})


def test_the_tutorial_runs(reion):
    mpl.use("agg")
    cells = json.loads((ROOT / "examples/tutorial.ipynb").read_text())["cells"]
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    low, high = names["estimate"].interval("x_hii", 0.95)
    assert low < 1 - names["box"].mean_x_hi < high
    assert names["model"].scores["test"]["r2"][0] > 0.9


@each_page
def test_links_lead_to_files(page):
    for target in re.findall(r"\[[^]]+\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
