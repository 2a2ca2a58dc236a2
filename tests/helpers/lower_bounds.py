"""`python lower_bounds.py GROUP...` pins `build`, `base` or an extra to its lowest versions.

Pins, unlike a resolver that prefers low versions, also fail on a bound that cannot be installed.
"""

import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYPROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
GROUPS = {
    "build": PYPROJECT["build-system"]["requires"],
    "base": PYPROJECT["project"]["dependencies"],
    **{
        extra: [line for line in lines if not line.startswith("refl-cli[")]  # another extra
        for extra, lines in PYPROJECT["project"]["optional-dependencies"].items()
    },
}


def pinned(line):
    """None if the requirement has no lowest version."""
    requirement = Requirement(line)
    for bound in requirement.specifier:
        if bound.operator in (">=", "==", "~=") and "*" not in bound.version:
            requirement.specifier &= f"=={bound.version}"
            return str(requirement)
    return None


if __name__ == "__main__":
    print("\n".join(pinned(line) for group in sys.argv[1:] for line in GROUPS[group]))
