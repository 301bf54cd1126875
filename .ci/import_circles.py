"""Fails if top-level modules of a crate import one another in a circle. Its arguments are `src` folders."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path


def imports(source: Path) -> dict[str, set[str]]:
    """For each top-level module, the others that it or its submodules name in a `use`."""
    found: dict[str, set[str]] = {}
    for path in source.rglob("*.rs"):
        module = path.relative_to(source).parts[0].removesuffix(".rs")
        named = re.findall(r"^(?:pub(?:\(\w+\))? )?use crate::([a-z_]+)", path.read_text(encoding="utf-8"), re.M)
        found.setdefault(module, set()).update(set(named) - {module})
    return found


for folder in sys.argv[1:]:
    try:
        TopologicalSorter(imports(Path(folder))).prepare()
    except CycleError as error:
        sys.exit(f"{folder}: these modules import one another: {' <- '.join(error.args[1])}")
