import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("REION_BUILD", ROOT / "build"))
COMMAND = BUILD / "bin/reion"


class Reion:
    """The command, run in an empty folder and with an empty environment."""

    command = COMMAND

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments):
        return subprocess.run(
            [COMMAND, *map(str, arguments)], cwd=self.folder, env={}, capture_output=True, text=True
        )

    def __call__(self, *arguments):
        done = self.run(*arguments, "--json")
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    def refusal(self, *arguments):
        """The message of a run that must fail as bad input and change no file."""
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert {path: path.read_bytes() for path in self.folder.iterdir()} == before
        return done.stderr

    def configuration(self, **keys):
        keys.setdefault("box", {"cells": [10, 12, 14], "length_mpc": [40, 48, 56]})
        (self.folder / "config.json").write_text(json.dumps(keys))
        return "config.json"


@pytest.fixture
def reion(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Reion(tmp_path)


@pytest.fixture
def command(reion):
    """The same, for tests that import the package."""
    return reion


@pytest.fixture
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD
