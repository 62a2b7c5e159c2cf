"""Starts the wheel's `reion` program, without the time that importing the package takes."""

import os
import sys


def main() -> None:
    program = f"{__file__.rpartition('/')[0]}/reion/bin/reion"
    os.execv(program, [program, *sys.argv[1:]])
