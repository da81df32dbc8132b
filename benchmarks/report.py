"""How the HTML report grows with the number of trials: time to build, size, and time to open.

    python benchmarks/report.py [--trials 100 300 1000] [--same-games]

The trials are copies of the demo's, shared among ten setups. Each copy's game gets a line of its own, so that every
one is compiled, as in a real sweep; --same-games leaves that out and so shows the cost of the rest. Opening needs the
`test` extra and Chromium on PATH.
"""

import argparse
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from playproof.records import AnyEvent, Handled, Setup, TrialStarted, open_folder

SETUPS = 10
PLAYPROOF = [sys.executable, "-m", "playproof"]
LONG_TASKS = """window.longest = 0;
new PerformanceObserver(list => list.getEntries().forEach(task => longest = Math.max(longest, task.duration)))
    .observe({type: "longtask", buffered: true});"""


def write_run(demo: Path, folder: Path, trials: int, same_games: bool) -> None:
    originals = itertools.cycle(sorted(demo.glob("trials/*/*.jsonl")))
    numbers: dict[tuple[int, str], int] = {}
    decoder = msgspec.json.Decoder(AnyEvent)
    with open_folder(folder) as run:
        for index, original in zip(range(trials), originals, strict=False):
            started, *events = decoder.decode_lines(original.read_bytes())
            assert isinstance(started, TrialStarted)
            key = (index * SETUPS // trials, started.task.name)
            started.setup = Setup(f"copy-{key[0]}", scripted="scripted")
            started.number = numbers[key] = numbers.get(key, 0) + 1
            calls = (call for event in events if isinstance(event, Handled) for call in event.calls)
            for files in () if same_games else (call.version.files for call in calls if call.version):
                files.update({name: f"{text}\n// copy {index}\n" for name, text in files.items()})
            path = run.trial_path(started)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.Encoder().encode_lines([started, *events]))


def time_opening(page_path: Path) -> tuple[float, float]:
    """Seconds until the first chart stands, and the longest time for which the page did not respond."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(LONG_TASKS)
        began = time.perf_counter()
        page.goto(page_path.as_uri())
        page.locator(".plot canvas[width]").first.wait_for()
        seconds = time.perf_counter() - began
        for view in ("tests", "effort", "compare", "trials"):
            page.click(f'[data-tab="{view}"]')
            page.locator(f'[data-view="{view}"]').wait_for()
        return seconds, page.evaluate("longest") / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, nargs="+", default=[100, 300, 1000])
    parser.add_argument("--same-games", action="store_true")
    parser.add_argument("--demo", type=Path, help="the folder of a demo that has already run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        demo = options.demo or Path(scratch, "demo")
        if not options.demo:
            subprocess.run([*PLAYPROOF, "demo", "--out", demo], check=True, capture_output=True)
        print("| Trials | Build | For each trial | Size | Opens in | Longest stall |\n|--:|--:|--:|--:|--:|--:|")
        for trials in options.trials:
            run, out = Path(scratch, f"run-{trials}"), Path(scratch, f"out-{trials}")
            write_run(demo, run, trials, options.same_games)
            began = time.perf_counter()
            page = subprocess.check_output([*PLAYPROOF, "report", run, "--out", out / "report.html"], text=True)
            seconds = time.perf_counter() - began
            size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
            opening, stall = time_opening(Path(page.strip()))
            build = f"{seconds:.1f} s | {1000 * seconds / trials:.0f} ms"
            print(f"| {trials} | {build} | {size / 1e6:.1f} MB | {opening:.2f} s | {stall:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
