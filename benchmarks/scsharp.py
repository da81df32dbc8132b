"""SC# beside Roslyn, .NET and CPython: compiling and running 600 lines, CPU-heavy programs, and growth with size.

    DOTNET_ROOT=DIR/lib/dotnet python benchmarks/scsharp.py [compile] [run] [growth]

scripts/roslyn.py says how to get .NET. The programs in benchmarks/programs/ were written by a model that had not seen
the compiler. Every time is the median wall-clock time, so keep the machine idle. Outputs must agree, or the run stops.
"""

import compileall
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path

from timing import in_turns

import playproof
from playproof.arcade.console import CONSOLE_STEPS, run_console, run_module
from playproof.arcade.machine import Module
from playproof.scsharp import Source, compile_program

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

import roslyn

PROGRAMS = Path(__file__).parent / "programs"
LONG_PROGRAM = PROGRAMS / "bistro.scs"
REFERENCES = ["System.Runtime", "System.Console", "System.Collections", "System.Linq", "System.Memory"]


def timed(sides: Sequence[Callable[[], str]], repeats: int) -> list[float]:
    outputs: set[str] = set()
    seconds = in_turns([lambda side=side: outputs.add(side()) for side in sides], repeats)
    if len(outputs) != 1:
        raise SystemExit(f"The outputs differ: {[output[:200] for output in outputs]}")
    return seconds


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    environment = os.environ | roslyn.ENVIRONMENT
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, encoding="utf-8"
    ).stdout


class DotNet:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = Path(os.environ.get("DOTNET_ROOT", ""))
        version = roslyn.newest(self.root, "shared/Microsoft.NETCore.App/*").name
        options = {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": version}}}
        (folder / "program.runtimeconfig.json").write_text(json.dumps(options))
        (folder / "entry.cs").write_text("static class Entry { static void Main() => Program0.Wrapper.RunWrapped(); }")
        references = roslyn.newest(self.root, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")
        self.csc = [roslyn.newest(self.root, "sdk/*/Roslyn/bincore/csc.dll"), "-nologo", "-noconfig", "-optimize+"]
        self.csc += ["-warn:0", "-main:Entry", "-out:program.dll", "program.cs", "entry.cs"]
        self.csc += [f"-r:{references / name}.dll" for name in REFERENCES]

    def load(self, text: str) -> None:
        (self.folder / "program.cs").write_text(roslyn.as_csharp(text, 0), encoding="utf-8")

    def compile(self, with_server: bool = True) -> "DotNet":
        server = ["-shared:playproof-benchmark", "-keepalive:20"] if with_server else []
        output_of(self.root / "dotnet", *self.csc, *server, folder=self.folder)
        return self

    def run(self) -> str:
        return output_of(self.root / "dotnet", "program.dll", folder=self.folder)


def compiling(dotnet: DotNet) -> None:
    source = Source.read(LONG_PROGRAM)
    dotnet.load(source.text)
    compileall.compile_dir(playproof.__path__[0], quiet=1)  # as installing a wheel does
    command = Path(sys.executable).with_name("playproof")
    rows = {
        "warm": (lambda: run_console(source).output, lambda: dotnet.compile().run()),
        "cold": (
            lambda: output_of(command, "sc", "run", LONG_PROGRAM),
            lambda: dotnet.compile(with_server=False).run(),
        ),
    }
    print(f"| Compile and run {source.text.count(chr(10))} lines | SC# | Roslyn and .NET | Ratio |\n|---|---|---|---|")
    for name, sides in rows.items():
        timed(sides, 10 if name == "warm" else 1)
        ours, theirs = timed(sides, 21)
        print(f"| {name} | {ours * 1000:.0f} ms | {theirs * 1000:.0f} ms | {ours / theirs:.2f} |", flush=True)


def running(dotnet: DotNet) -> None:
    """Compiling is left out on all sides, and so is the start of .NET's process."""
    dotnet.load('void Main() { Console.Write(""); }')
    (start_up,) = timed([dotnet.compile().run], 11)
    print("| Program | SC# | .NET | CPython | CPython / SC# | SC# / .NET |\n|---|---|---|---|---|---|")
    ratios = []
    for twin in sorted(PROGRAMS.glob("*.py")):
        source = Source.read(twin.with_suffix(".scs"))
        module = Module(compile_program(source, calls=["Main"]), has_watchdog=False)
        dotnet.load(source.text)
        sides = [
            lambda module=module: run_module(module, CONSOLE_STEPS).output,
            dotnet.compile().run,
            lambda twin=twin: output_of(sys.executable, twin),
        ]
        ours, theirs, python = timed(sides, 3)
        theirs -= start_up
        ratios.append((python / ours, ours / theirs))
        times = " | ".join(f"{seconds * 1000:.0f} ms" for seconds in (ours, theirs, python))
        print(f"| {twin.stem} | {times} | {ratios[-1][0]:.1f} | {ratios[-1][1]:.2f} |", flush=True)
    over_python, over_dotnet = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"| geometric mean | | | | {over_python:.1f} | {over_dotnet:.2f} |")


def repeated(source: Source, copies: int) -> Source:
    """The program several times over, each copy in a class of its own."""
    body = "".join(
        front + roslyn.as_member(rest) for front, rest in roslyn.declarations(re.sub(r"(?m)^using .*", "", source.text))
    )
    classes = "".join(f"class Copy{n} {{ public static void Play() => Main(); {body} }}" for n in range(copies))
    return Source("copies.scs", classes + "void Main() { " + "".join(f"Copy{n}.Play(); " for n in range(copies)) + "}")


def growth(_: DotNet) -> None:
    print("| Lines | To machine code, optimised | The compiler's peak memory |\n|---|---|---|")
    for copies in (1, 10):
        source = repeated(Source.read(LONG_PROGRAM), copies)
        (seconds,) = in_turns([lambda source=source: Module(compile_program(source, calls=["Main"]))], 5)
        tracemalloc.start()
        compile_program(source, calls=["Main"])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {source.text.count(chr(10)):,} | {seconds * 1000:.0f} ms | {peak / 1e6:.1f} MB |", flush=True)


if __name__ == "__main__":
    parts = {"compile": compiling, "run": running, "growth": growth}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](DotNet(Path(scratch)))
            print()
