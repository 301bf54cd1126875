#!/usr/bin/env python3
"""Lists what programs can rely on.

`header FILE` gives the C API, and `commands SINEW` the flags and JSON keys, an item a line. `examples PAGE...` gives
the Rust examples of the manual.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# The commands that report, in an order in which each finds its input.
REPORTS: list[str] = [
    "bake builtin:humanoid -o plain.sinew",
    "inspect demo.sinew",
    "sample plain.sinew --clip walk --time 0 --vertices",
    "verify plain.sinew",
    "profile demo.sinew --characters 8 --frames 2 --budget-joints 500",
    "retarget builtin:humanoid --to builtin:child -o child.sinew",
    "profile demo.sinew --characters 8,16 --frames 2 --sweep sweep.png",
    "play demo.sinew --script script.toml",
    "bind builtin:humanoid -o bound.sinew",
    "poses builtin:humanoid --count 20 -o poses.glb",
    "learn builtin:humanoid --poses poses.glb --shapes poses.glb --shapes-scale 1.01 --morphs 2 -o learned.sinew",
    "decompose builtin:humanoid --clips wave --rate 5 --bones 2 --rounds 0 -o bones.sinew",
]
# The keys of these objects are names from the user's file.
NAMED: set[str] = {"joints", "morphs", "curves", "vertices", "states"}


def header(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8") as file:
        text: str = re.sub(r"//.*", "", file.read())
    yield from re.findall(r"#define SINEW_(?!VERSION|ENUM|H\b).*", text)
    text = " ".join(re.sub(r"(?m)^#.*", "", text).split())
    yield from re.findall(r"SINEW_\w+ = \w+", text)
    yield from re.findall(r"typedef [^{};]*\(\*[^;]*", text)
    for result, name, parameters in re.findall(r"(\w+ \*?)(sinew_\w+)\(([^;]*)\);", text):
        # A parameter's name is no part of the interface.
        yield f"{result}{name}({re.sub(r'[a-z_0-9]+(?=,|$)', '', parameters)})"
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text):
        fields: list[str] = [field.strip() for field in body.split(";")[:-1]]
        yield from (f"{name} field {index}: {field}" for index, field in enumerate(fields))
        if fields[0] != "size_t size" and not re.search(rf"\b{name} \*\w+, size_t (\w+_)?size\b", text):
            yield f"{name} carries no size, so it can't grow past {len(fields)} fields"


def keys(path: str, value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from keys(f"{path}[]", item)
    elif isinstance(value, dict) and path.rsplit(".", 1)[-1] not in NAMED:
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", item)


def commands(sinew: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:

        def run(line: str) -> str:
            return subprocess.run([sinew, *line.split()], cwd=folder, check=True, capture_output=True, text=True).stdout

        listed: str = run("--help").split("Commands:")[1].split("Options:")[0]
        for command in set(re.findall(r"(?m)^  (\w+)", listed)) - {"help"}:
            for line in re.findall(r"(?m)^ +(?:-\w, )?--[\w-]+", run(f"{command} --help")):
                yield from (f"{command} {flag.strip()}" for flag in line.split(","))
        run("demo --characters 4 --frames 1 --pack demo.sinew")
        Path(folder, "script.toml").write_text("duration = 2", encoding="utf-8")
        for report in REPORTS:
            yield from keys(f"{report.split()[0]} --json: ", json.loads(run(f"{report} --json")))


def examples(pages: list[str]) -> Iterator[str]:
    for page in pages:
        for example in re.findall(r"(?ms)^```rust(?:,no_run)?$.*?^```$", Path(page).read_text(encoding="utf-8")):
            yield f"From `{page}`:\n\n{example}\n"


if __name__ == "__main__":
    if sys.argv[1] == "examples":
        print("\n".join(examples(sys.argv[2:])), end="")
    else:
        print("\n".join(sorted(set({"header": header, "commands": commands}[sys.argv[1]](sys.argv[2])))))
