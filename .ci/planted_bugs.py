"""Plants bugs in a copy of the scheduler, one at a time, and fails if the `loom` model misses any."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# What goes wrong, the file in runtime/jobs/src, a piece of it, and what takes its place.
BUGS: list[tuple[str, str, str, str]] = [
    ("a job misses what its dependencies wrote", "schedule.rs", "fetch_sub(1, Ordering::AcqRel)", "fetch_sub(1, Ordering::Relaxed)"),
    ("a pushed job's inputs aren't released", "schedule.rs", "fetch_update(Ordering::Release,", "fetch_update(Ordering::Relaxed,"),
    ("a popped job's inputs aren't acquired", "schedule.rs", "(Ordering::Acquire, Ordering::Acquire,", "(Ordering::Relaxed, Ordering::Relaxed,"),
    ("a kept job is lost when a wave ends", "schedule.rs", "kept.into_iter().for_each(|job| dispatch.push(job));", ""),
    ("the gate opens before the run is set up", "pool.rs", "store(OPEN, Ordering::Release)", "store(OPEN, Ordering::Relaxed)"),
    ("a thread enters without acquiring the run", "pool.rs", "fetch_update(Ordering::Acquire,", "fetch_update(Ordering::Relaxed,"),
    ("a thread leaves without releasing its work", "pool.rs", "fetch_sub(1, Ordering::Release)", "fetch_sub(1, Ordering::Relaxed)"),
    ("the caller closes without acquiring the work", "pool.rs", "CLOSED, Ordering::Acquire,", "CLOSED, Ordering::Relaxed,"),
    ("the last thread out doesn't wake the caller", "pool.rs", "== OPEN + 1", "== OPEN"),
    ("nobody is woken for the first jobs", "pool.rs", "roots.saturating_sub(1)", "roots * 0"),
    ("nobody is woken for a pushed job", "pool.rs", "wake(self.index, pushed)", "wake(self.index, pushed * 0)"),
    ("a thread above the cap works", "pool.rs", "if index < self.schedule.run.workers", "if true"),
    ("a panic leaves jobs in the queue", "pool.rs", "while shared.queue.pop().is_some() {}", ""),
    ("a job is lost when the queue is full", "pool.rs", "self.run.schedule.push(job);", "let _ = job;"),
    ("a ring isn't acquired", "bell.rs", "swap(AWAKE, Ordering::Acquire)", "swap(AWAKE, Ordering::Relaxed)"),
    ("a ring just before the wait ends is lost", "bell.rs", "swap(AWAKE, Ordering::Acquire)", "store(AWAKE, Ordering::Release)"),
    ("a second ring wakes nobody", "bell.rs", "self.bed.wake(owner);", "if was_waiting { self.bed.wake(owner) }"),
    ("a wave doesn't end when the graph widens", "host.rs", "possible >= 2 * working", "possible >= 9 * working"),
    ("a task too many gets a worker's index", "host.rs", "if worker < self.tasks", "if worker <= self.tasks"),
    ("a claim doesn't release what it wrote", "claim.rs", "store(FREE, Ordering::Release)", "store(FREE, Ordering::Relaxed)"),
]


def passes(checkout: Path, command: list[str]) -> bool:
    environment: dict[str, str] = {**os.environ, "RUSTFLAGS": "--cfg loom", "CARGO_TARGET_DIR": str(TARGET)}
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=False).returncode == 0


TARGET: Path = Path("target/planted").resolve()
MODEL: list[str] = ["cargo", "test", "--locked", "-p", "sinew-jobs", "--lib"]
with tempfile.TemporaryDirectory() as folder:
    # The copies get new times, so that Cargo doesn't take the last run's build for theirs.
    copy: Path = Path(folder, "sinew")
    shutil.copytree(".", copy, ignore=shutil.ignore_patterns("target", ".git"), copy_function=shutil.copy)
    if not passes(copy, [*MODEL, "model"]):
        sys.exit("The model fails without any planted bug.")
    missed: int = 0
    for bug, name, right, wrong in BUGS:
        path: Path = copy / "runtime/jobs/src" / name
        source: str = path.read_text(encoding="utf-8")
        path.write_text(source.replace(right, wrong), encoding="utf-8")
        if source.count(right) != 1 or not passes(copy, [*MODEL, "--no-run"]):
            sys.exit(f"This bug no longer fits {name}: {bug}")
        is_missed: bool = passes(copy, [*MODEL, "model"])
        print("MISSED" if is_missed else "caught", bug, sep=": ", flush=True)
        missed += is_missed
        path.write_text(source, encoding="utf-8")
    sys.exit(missed > 0)
