"""How long one frame of each reference game takes to run and to paint, in wasmtime and in Chromium.

A display at 60 Hz leaves 16.7 ms for both. Run: python benchmarks/frames.py
"""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from playproof.arcade.app import App
from playproof.arcade.machine import Module, on_deep_stack
from playproof.arcade.page import export_page
from playproof.scsharp import Source
from playproof.tasks import APP_FILE, DEFAULT_TASKS, load_task, reference

WARM_UP = 60
FRAMES = 120
IN_BROWSER = """([warmUp, frames]) => {
    const play = (count) => { for (let i = 0; i < count; i++) player.step(); };
    play(warmUp);
    const start = performance.now();
    play(frames);
    return (performance.now() - start) / frames;
}"""


def in_wasmtime(source: Source) -> tuple[float, float]:
    """CPU milliseconds a frame: to run it, and to paint it."""
    with Module(App(source, pictures=True).program).instance() as instance:
        instance.call("Host.Prepare", 1, 0)
        instance.call("init")
        instance.call("Host.Start")
        spent = {"Host.Step": 0.0, "Host.Paint": 0.0}
        for frame in range(-WARM_UP, FRAMES):
            for export in spent:
                start = time.thread_time()
                instance.call(export)
                if frame >= 0:
                    spent[export] += (time.thread_time() - start) * 1000 / FRAMES
        return spent["Host.Step"], spent["Host.Paint"]


def main() -> None:
    print(f"{'ms a frame':12}{'run':>8}{'paint':>8}{'Chromium, both':>16}")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name in DEFAULT_TASKS:
            source = Source(f"{name}.scs", reference(load_task(name))[APP_FILE])
            path = Path(folder, f"{name}.html")
            path.write_text(export_page(source, seed=1), encoding="utf-8")
            page.goto(f"{path.as_uri()}?paused")
            page.evaluate("player.ready")
            browser = page.evaluate(IN_BROWSER, [WARM_UP, FRAMES])
            run, paint = on_deep_stack(in_wasmtime, source)
            print(f"{name:12}{run:8.2f}{paint:8.2f}{browser:16.2f}")


if __name__ == "__main__":
    main()
