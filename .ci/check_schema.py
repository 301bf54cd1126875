"""Fails unless docs/rig.schema.json accepts every rig file in the repository, and refuses some typical mistakes."""

import json
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator

# A TOML file is a rig file if it has one of these keys.
RIG_KEYS: set[str] = {"sources", "bodies", "soft_bodies", "fluids"}
MISTAKES: list[str] = [
    "sorces = ['hero.glb']",
    "clips.walk.lop = true",
    "clips.walk.loop = 'yes'",
    "clips.walk.events = [{ time = 1 }]",
    "sockets.blade = { joint = 'hand', offset = [0, 1] }",
    "graph.nodes.arms.states.hit = { layers = [{ play = 'hit', mode = 'added' }] }",
]


def faults() -> Iterator[str]:
    schema: dict[str, Any] = json.loads(Path("docs/rig.schema.json").read_text(encoding="utf-8"))
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    yield from (f"The schema accepts: {text}" for text in MISTAKES if validator.is_valid(tomllib.loads(text)))

    # The templates of `sinew init` have blanks, and aren't TOML yet.
    listed: str = subprocess.check_output(["git", "ls-files", "*.toml", ":!tools/src/rig/template"], text=True)
    files: dict[str, dict[str, Any]] = {name: tomllib.loads(Path(name).read_text(encoding="utf-8")) for name in listed.splitlines()}
    rigs: dict[str, dict[str, Any]] = {name: file for name, file in files.items() if RIG_KEYS & file.keys()}
    print(f"Checking {len(rigs)} rig files.")
    if not rigs:
        yield "No rig file was found."
    for name, rig in rigs.items():
        yield from (f"{name}: {error.json_path}: {error.message}" for error in validator.iter_errors(rig))


sys.exit("\n".join(faults()) or None)
