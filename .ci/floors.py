"""Prints each dependency of pyproject.toml that has a lowest version, pinned to that version."""

import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = (needs for name, needs in project["optional-dependencies"].items() if name not in ("test", "dev"))
for requirement in chain(project["dependencies"], *extras):
    if ">=" not in requirement:
        raise SystemExit(f"{requirement} has no lowest version.")
    print(requirement.replace(">=", "=="))
