"""Checks the sample game: `tour FOLDER` reads what tour.txt left there, and `keyboard PROGRAM` plays it with real keys."""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops

Tick = dict[str, Any]
# What should hold, and whether it does.
Checks = Iterator[tuple[str, bool]]


def read_trace(path: Path) -> list[Tick]:
    """The level, and then each tick. A last line that is still being written is left out."""
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


def floor_under(level: Tick, point: list[float]) -> float:
    treads: float = level["steps"] + (level["terrace"] - max(abs(point[0]), abs(point[2]))) / level["tread"]
    return float(level["rise"] * min(max(math.floor(treads), 0), level["steps"]))


def walking(level: Tick, ticks: list[Tick]) -> Checks:
    heights: list[float] = [tick["hero"]["position"][1] for tick in ticks]
    top: float = level["steps"] * level["rise"]
    yield "the hero climbs the stairs and comes down again", heights[0] == 0 and abs(max(heights) - top) < 1e-3 and heights[-1] == 0
    standing: float = min(foot["ankle"][1] for foot in ticks[30]["hero"]["feet"])
    on_stairs: list[Tick] = [tick for tick in ticks if 0 < tick["hero"]["position"][1] < top - 1e-3 and tick["hero"]["hits"] == 0]
    planted: list[list[float]] = [foot["ankle"] for tick in on_stairs for foot in tick["hero"]["feet"] if foot["locked"]]
    # The sole may stand on the step ahead of the ankle, and the heel lifts at the end of a step.
    misses: list[float] = sorted(abs(math.remainder(ankle[1] - standing, level["rise"])) for ankle in planted)
    yield "planted feet stand on the steps", len(misses) > 30 and misses[len(misses) // 2] < 0.15 * level["rise"]
    yield "no planted ankle is inside a step", all(ankle[1] > floor_under(level, ankle) for ankle in planted)
    # The hem is given in the hero's own space.
    hems: list[float] = [tick["hero"]["cape_hem"][1] for tick in ticks]
    yield "the cape swings", max(hems) - min(hems) > 0.05 * level["height"]
    yield "the cape stays on", all(math.hypot(*tick["hero"]["cape_hem"]) < 1.5 * level["height"] for tick in ticks)


def fighting(level: Tick, ticks: list[Tick]) -> Checks:
    blows: list[int] = [index + 1 for index, (before, after) in enumerate(pairwise(ticks)) if after["hero"]["hits"] > before["hero"]["hits"]]
    yield "three punches and the kick land", ticks[-1]["hero"]["hits"] == 4
    yield "each blow stops the clip for a moment", all(ticks[at + 1]["hero"]["clip_time"] == ticks[at + 5]["hero"]["clip_time"] for at in blows)
    target: int = ticks[blows[0]]["hero"]["target"]
    enemy: list[Tick] = [tick["enemies"][target] for tick in ticks]
    yield "the first blow makes a flinch", enemy[blows[0] + 10]["ragdoll"] == "powered" and enemy[blows[0] + 10]["state"] == "standing"
    states: list[str] = [state for state, _ in groupby(it["state"] for it in enemy)]
    yield "the enemy falls and gets up", "down rising standing" in " ".join(states)
    hips: list[float] = [(it["pelvis"][1] - floor_under(level, it["pelvis"])) / level["hip_height"] for it in enemy]
    lowest: float = min(height for height, it in zip(hips, enemy) if it["state"] == "down")
    yield "it lies on the floor", 0 < lowest < 0.75
    risen: int = next(index for index, (before, after) in enumerate(pairwise(enemy)) if before["state"] == "rising" != after["state"])
    yield "it stands afterwards", hips[risen] > 0.85
    added: list[Tick] = [tick for tick in ticks if tick["hero"]["plays_added_clip"]]
    yield "the clip pack plays once it is loaded", ticks[0]["added_clips"] == 0 and len(added) > 60 and added[0]["added_clips"] == 2


def rollback(ticks: list[Tick]) -> Checks:
    def state(tick: Tick) -> list[Any]:
        return [tick["checksum"], tick["vertices"], tick["hero"], tick["enemies"], tick["crowd"]["checksum"]]

    at: int = next(index + 1 for index, (before, after) in enumerate(pairwise(ticks)) if after["tick"] < before["tick"])
    yield "the rollback goes back a second", ticks[at - 1]["tick"] - ticks[at]["tick"] == 60
    yield "that second repeats to the bit", [state(tick) for tick in ticks[at - 61 : at]] == [state(tick) for tick in ticks[at : at + 61]]


def crowd(level: Tick, ticks: list[Tick]) -> Checks:
    crowds: list[Tick] = [tick["crowd"] for tick in ticks]
    yield "there are 5,000 in the crowd", all(it["count"] == 5000 for it in crowds)
    yield "more are on screen than the budget allows", crowds[-1]["on_screen"] > 1.5 * level["budget"]
    yield "the budget holds", abs(sum(it["posed"] for it in crowds[-24:]) / 24 / level["budget"] - 1) < 0.1


def share_of(picture: Image.Image, is_wanted: Callable[[int, int, int], bool]) -> float:
    colours = picture.getcolors(picture.width * picture.height) or []
    return sum(count for count, colour in colours if is_wanted(*colour)) / (picture.width * picture.height)


def pictures(folder: Path) -> Checks:
    start, punch, near, later = (Image.open(folder / f"{name}.bmp").convert("RGB") for name in ("start", "punch", "crowd", "crowd_later"))
    yield "the cape is drawn", share_of(start, lambda red, green, blue: red > 90 and red > 2.5 * max(green, blue)) > 0.002
    yield "the enemies are drawn", share_of(punch, lambda red, green, blue: green > 1.3 * max(red, blue)) > 0.002
    yield "the crowd is drawn, and moves", share_of(ImageChops.difference(near, later), lambda *colour: max(colour) > 30) > 0.05


def tour(folder: Path) -> Checks:
    level, *ticks = read_trace(folder / "trace.jsonl")
    for checks in (walking(level, ticks), fighting(level, ticks), rollback(ticks), crowd(level, ticks), pictures(folder)):
        yield from checks


def keyboard(program: Path) -> Checks:
    with tempfile.TemporaryDirectory() as folder:
        trace: Path = Path(folder) / "trace.jsonl"
        trace.touch()

        def comes_true(holds: Callable[[list[Tick]], bool]) -> bool:
            deadline: float = time.monotonic() + 60
            while not ((ticks := read_trace(trace)[1:]) and holds(ticks)):
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.1)
            return True

        def send(*arguments: str) -> None:
            subprocess.run(["xdotool", *arguments], check=True)

        game = subprocess.Popen([str(program), "--trace", str(trace), "--crowd", "200", "--size", "480x270"])
        try:
            yield "it starts", comes_true(lambda ticks: len(ticks) > 10)
            send("search", "--sync", "--name", "^Sinew", "windowfocus", "--sync")
            send("keydown", "w")
            yield "W walks", comes_true(lambda ticks: ticks[-1]["hero"]["position"][2] > ticks[0]["hero"]["position"][2] + 0.5)
            send("keyup", "w", "key", "j")
            yield "J attacks", comes_true(lambda ticks: any(tick["hero"]["acting"] for tick in ticks))
            send("key", "l")
            yield "L loads the clips", comes_true(lambda ticks: ticks[-1]["added_clips"] > 0)
            send("key", "r")
            yield "R rolls back", comes_true(lambda ticks: any(after["tick"] < before["tick"] for before, after in pairwise(ticks)))
            send("key", "Escape")
            yield "Escape quits", game.wait(60) == 0
        finally:
            game.kill()


def main() -> None:
    failures: int = 0
    for claim, holds in {"tour": tour, "keyboard": keyboard}[sys.argv[1]](Path(sys.argv[2])):
        print(f"{'ok  ' if holds else 'FAIL'} {claim}", flush=True)
        failures += not holds
    sys.exit(failures > 0)


main()
