"""An app in wasmtime: its tests and its screenshots. The other half of this is scsharp/lib/game/Host.scs."""

import io
import threading
from collections.abc import Sequence

from msgspec.structs import replace

from playproof.arcade.machine import Failure, Instance, Module, on_deep_stack
from playproof.arcade.outcome import Outcome, Shot
from playproof.arcade.script import HostCall, host_calls
from playproof.scsharp import Program, Source, compile_program

SEEDS = tuple(range(1, 17))
WIDTH, HEIGHT = 640, 480

RUN_EXPORTS = ("Host.Prepare", "Host.Start", "Host.Step", "Host.SetKey", "Host.SetMouse", "Host.DrewRandom")
PICTURE_EXPORTS = (*RUN_EXPORTS, "Host.Paint")
_TWIN_EXPORTS = ("Twin.Notes", "Twin.NotedBytes", "Twin.BeSecond")

# A run that ends at one of these has used a whole budget, which is too slow to repeat for a count of seeds.
_LIMITS = ("steps", "memory", "clock")


class App:
    """A compiled app with its own tests, or with those of `hidden`. Safe to use from many threads.

    Raises CompileError for the app's mistakes and CompilerFault for ours. Text is painted only in pictures, so its
    code is compiled when the first one is needed, unless `pictures` asks for it at once.
    """

    def __init__(
        self,
        source: Source,
        *,
        hidden: Source | None = None,
        required: Source | None = None,
        trusted: bool = False,
        pictures: bool = False,
    ) -> None:
        def build(exports: Sequence[str]) -> Program:
            own_tests = hidden is None
            exports = exports if own_tests else (*exports, *_TWIN_EXPORTS)
            return compile_program(
                source, exports=exports, tests=own_tests, hidden=hidden, required=required, trusted=trusted
            )

        self.program = build(PICTURE_EXPORTS if pictures else RUN_EXPORTS)
        self._build = build
        self._pictures = pictures
        self._has_twins = hidden is not None
        self._unmet = {test.name: test.error for test in self.program.tests}
        self._modules: dict[bool, Module] = {}
        self._compiling = threading.Lock()

    def judge(
        self, name: str, seeds: Sequence[int] = SEEDS, *, mutant: int = 0, picture: bool = False, quick: bool = False
    ) -> Outcome:
        """Runs a test under the first seed and, if that drew random numbers, under all. It must pass under each.

        With `picture`, a failure comes with the last whole frame. `quick` stops at the first seed that fails.
        """
        if unmet := self._unmet[name]:
            return Outcome(name, seeds[0], "unmet", unmet, seeds_run=0)
        calls: list[HostCall] = [(f"test:{name}", ())]

        def judge() -> Outcome:
            runs = []
            for seed in seeds:
                runs.append(run := self._run(name, calls, seed, mutant))
                if not run.drew_random or run.kind in _LIMITS or (quick and not run.passed):
                    break
            outcome = _sum_up(runs, complete=len(runs) == len(seeds))
            if picture and outcome.status == "failed":
                return replace(outcome, png=self._run(name, calls, outcome.seed, mutant, picture=True).png)
            return outcome

        return on_deep_stack(judge)

    def play(self, script: str = "", seed: int = 1, frames: int = 1) -> Outcome:
        """Plays the scripted input and `frames` more frames, to see whether the game fails."""
        return on_deep_stack(self._run, "play", host_calls(script, frames), seed, 0)

    def screenshot(self, script: str = "", seed: int = 1, frames: int = 1) -> Shot:
        """The screen after the scripted input and `frames` more frames."""
        calls = host_calls(script, frames)
        outcome = on_deep_stack(lambda: self._run("play", calls, seed, 0, picture=True))
        png = outcome.png or _encode_png(bytes(4 * WIDTH * HEIGHT))
        return Shot(png, outcome.message or None, outcome.output)

    def _module(self, picture: bool) -> Module:
        second = picture and not self._pictures
        with self._compiling:
            if second not in self._modules:
                self._modules[second] = Module(self._build(PICTURE_EXPORTS) if second else self.program)
            return self._modules[second]

    def _run(
        self, name: str, calls: Sequence[HostCall], seed: int, mutant: int, picture: bool = False, notes: bytes = b""
    ) -> Outcome:
        """`notes` makes it the second run of a test that compares two, as Twin.scs describes."""
        with self._module(picture).instance() as instance:
            try:
                instance.call("Host.Prepare", seed, mutant)
                if notes:
                    instance.write(instance.call("Twin.Notes"), notes)
                    instance.call("Twin.BeSecond")
                for export, arguments in (("init", ()), ("Host.Start", ()), *calls):
                    instance.call(export, *arguments)
                outcome = Outcome(name, seed, seeds_passed=1)
            except Failure as failure:
                outcome = _failed(name, seed, failure)
            if outcome.kind == "clock":
                return outcome
            outcome = replace(outcome, output=instance.output(), drew_random=bool(instance.call("Host.DrewRandom")))
            noted = instance.call("Twin.NotedBytes") if self._has_twins and outcome.passed and not notes else 0
            if not noted:
                return _with_picture(outcome, instance) if picture else outcome
            notes = instance.read(instance.call("Twin.Notes"), noted)
        second = self._run(name, calls, seed, mutant, picture, notes)
        return replace(second, drew_random=outcome.drew_random or second.drew_random)


def _failed(name: str, seed: int, failure: Failure) -> Outcome:
    return Outcome(name, seed, failure.kind, str(failure), failure.line)


def _sum_up(runs: Sequence[Outcome], complete: bool) -> Outcome:
    failures = [run for run in runs if not run.passed]
    passed = len(runs) - len(failures)
    outcome = (failures or runs)[0]
    if passed and outcome.status == "failed":
        chance = f"by chance, {passed} of {len(runs)} seeds pass" if complete else "by chance, some seeds pass"
        outcome = replace(outcome, message=f"{chance}. Under seed {outcome.seed}:\n{outcome.message}")
    return replace(outcome, seeds_passed=passed, seeds_run=len(runs))


def _with_picture(outcome: Outcome, instance: Instance) -> Outcome:
    try:
        address = int(instance.call("Host.Paint"))
    except Failure as failure:
        return _failed(outcome.name, outcome.seed, failure) if outcome.passed else outcome
    return replace(outcome, png=_encode_png(instance.read(address, 4 * WIDTH * HEIGHT)))


def _encode_png(rgba: bytes) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.frombytes("RGB", (WIDTH, HEIGHT), rgba, "raw", "RGBX").save(file, "PNG")
    return file.getvalue()
