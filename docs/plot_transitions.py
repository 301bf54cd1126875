"""Draws transitions.svg, beside this file. Usage: plot_transitions.py PATH/TO/sinew"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

RIG: str = """
sources = ["builtin:humanoid"]
clips = { idle = { loop = true }, wave = { loop = true }, run = { loop = true } }
graph = { select = ["idle", "wave", "run"], by = "clip", fade = "FADE", duration = DURATION, parameters.clip = "int" }
"""
# A label, a fade, its duration and a colour.
LINES: list[tuple[str, str, float, str]] = [
    ("cut", "smooth", 0.0, "#b0b7c3"),
    ("cross-fade", "smooth", 0.5, "#1f77b4"),
    ("inertialized", "inertialize", 0.5, "#e8710a"),
]
# A title, and when each clip is chosen.
PANELS: list[tuple[str, list[tuple[float, int]]]] = [
    ("idle, wave, run", [(0.2, 1), (1.0, 2)]),
    ("interrupted: back to idle", [(0.2, 1), (0.5, 0)]),
    ("interrupted: on to run, then wave", [(0.2, 1), (0.5, 2), (0.7, 1)]),
]
SECONDS: float = 1.6
LOW, HIGH = 0.7, 1.9
WIDTH, HEIGHT, MARGIN = 270, 190, 44


def heights(sinew: str, fade: str, duration: float, changes: list[tuple[float, int]]) -> list[tuple[float, float]]:
    steps: str = ", ".join(f"{{ time = {time}, set.clip = {clip} }}" for time, clip in changes)
    with tempfile.TemporaryDirectory() as folder:
        rig, pack, script = (Path(folder, name) for name in ("rig.toml", "rig.sinew", "script.toml"))
        rig.write_text(RIG.replace("FADE", fade).replace("DURATION", str(duration)))
        script.write_text(f"duration = {SECONDS}\nsteps = [{steps}]")
        subprocess.run([sinew, "bake", rig, "-o", pack], check=True, capture_output=True)
        played: bytes = subprocess.check_output([sinew, "play", pack, "--script", script, "--json", "--joints", "RightHand"])
    return [(frame["time"], frame["joints"]["RightHand"][7]) for frame in json.loads(played)]


def panel(sinew: str, index: int) -> list[str]:
    title, changes = PANELS[index]
    left: int = MARGIN + index * (WIDTH + MARGIN // 2)

    def x(time: float) -> float:
        return round(left + WIDTH * time / SECONDS, 1)

    def y(height: float) -> float:
        return round(MARGIN + HEIGHT * (HIGH - height) / (HIGH - LOW), 1)

    parts: list[str] = [
        f'<text x="{left}" y="{MARGIN - 8}">{title}</text>',
        f'<rect x="{left}" y="{MARGIN}" width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#ccc"/>',
    ]
    parts += [f'<path d="M{x(time)} {MARGIN}v{HEIGHT}" stroke="#999" stroke-dasharray="2 3"/>' for time, _ in changes]
    parts += [f'<text x="{x(time)}" y="{y(LOW) + 16}" text-anchor="middle">{time} s</text>' for time in (0.5, 1.0, 1.5)]
    if index == 0:
        parts += [f'<text x="4" y="{y(height) + 4}">{height} m</text>' for height in (0.8, 1.2, 1.6)]
    for _, fade, duration, colour in LINES:
        points: str = " ".join(f"{x(time)},{y(height)}" for time, height in heights(sinew, fade, duration, changes))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.8"/>')
    return parts


def main() -> None:
    size: str = f'width="{MARGIN + 3 * (WIDTH + MARGIN // 2)}" height="{HEIGHT + 2 * MARGIN - 16}"'
    parts: list[str] = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="white"/>',
        f'<text x="{MARGIN}" y="16" font-weight="bold">Height of the right hand, with transitions of 0.5 s</text>',
    ]
    parts += [f'<text x="{630 + 90 * at}" y="16" fill="{line[3]}">{line[0]}</text>' for at, line in enumerate(LINES)]
    parts += [part for index in range(len(PANELS)) for part in panel(sys.argv[1], index)]
    Path(__file__).with_name("transitions.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
