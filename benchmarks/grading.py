"""Times compiling a game's reference, grading it in full, and one mutant of `task validate`, side by side.

    python benchmarks/grading.py [TASK ...]

The goals: a full grade costs at most 5 times compiling the same file, and a mutant at most a fifth of a full grade.
All figures are CPU time in a warm process.
"""

import statistics
import sys
import time
from collections.abc import Callable

from playproof.arcade.app import App
from playproof.scsharp import Source
from playproof.tasks import APP_FILE, DEFAULT_TASKS, grade, load_task, reference
from playproof.tasks.app.mutation import hunt

REPEATS = 5


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def measure(name: str) -> str:
    task = load_task(name)
    files = reference(task)
    if grade(task, files).failures:
        raise SystemExit(f"The reference of {name} fails, so its times would mean nothing.")
    # Machine code is made on the first run, so compiling includes starting the app once.
    compiling = median_seconds(lambda: App(Source(APP_FILE, files[APP_FILE])).play(frames=0))
    grading = median_seconds(lambda: grade(task, files))
    start = time.process_time()
    mutants = len(hunt(task, task.phase()))
    mutant = (time.process_time() - start) / mutants
    return (
        f"| {name} | {compiling * 1000:.0f} ms | {grading * 1000:.0f} ms | {grading / compiling:.1f} "
        f"| {mutants} | {mutant * 1000:.0f} ms | 1/{grading / mutant:.0f} |"
    )


if __name__ == "__main__":
    print("| Task | Compile | Full grade | Grade / compile | Mutants | One mutant | Mutant / grade |")
    print("|---|---|---|---|---|---|---|")
    for task_name in sys.argv[1:] or DEFAULT_TASKS:
        print(measure(task_name), flush=True)
