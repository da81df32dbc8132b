"""Times compiling a game's reference, grading it in full, and one mutant of `task validate`, side by side.

    python benchmarks/grading.py [TASK ...]

The goals: a full grade costs at most 5 times compiling the same file, and a mutant at most a fifth of a full grade.
All figures are CPU time in a warm process.
"""

import sys
import time

from timing import in_turns

from playproof.arcade.app import App
from playproof.scsharp import Source
from playproof.tasks import APP_FILE, DEFAULT_TASKS, grade, load_task, reference
from playproof.tasks.app.mutation import hunt

REPEATS = 11


def measure(name: str) -> str:
    task = load_task(name)
    files = reference(task)
    if grade(task, files).failures:
        raise SystemExit(f"The reference of {name} fails, so its times would mean nothing.")
    # Machine code is made on the first run, so compiling includes starting the app once.
    sides = [lambda: App(Source(APP_FILE, files[APP_FILE])).play(frames=0), lambda: grade(task, files)]
    compiling, grading = in_turns(sides, REPEATS, time.process_time)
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
