"""What a model may know about its own app: nothing here touches the hidden tests."""

from playproof.arcade.app import SEEDS, App
from playproof.records.checks import AppCheck, OwnTest
from playproof.scsharp import CompileError, Source
from playproof.tasks.app.suite import own_faults_unscored, required, scorable
from playproof.tasks.files import APP_FILE
from playproof.tasks.task import Phase

CHECK_SEEDS = SEEDS[:4]
IDLE_FRAMES = 120


def check_app(phase: Phase, text: str) -> AppCheck:
    """Compiles the app, looks for the required globals, lets it run for two seconds and runs its own tests."""
    with own_faults_unscored():
        try:
            app = App(Source(APP_FILE, text), required=required(phase))
        except CompileError as error:
            return AppCheck(errors=str(error))
        return AppCheck(
            unmet=tuple(" - ".join(filter(None, [unmet.message, unmet.hint])) for unmet in app.program.unmet),
            crash=scorable(app.play(frames=IDLE_FRAMES)).message,
            tests=tuple(_run(app, test.name) for test in app.program.tests),
        )


def _run(app: App, name: str) -> OwnTest:
    outcome = scorable(app.judge(name, CHECK_SEEDS))
    if outcome.passed:
        return OwnTest(name, "passed")
    if outcome.kind == "steps":
        return OwnTest(name, "unfinished", outcome.message)
    return OwnTest(name, "by_chance" if outcome.by_chance else "failed", outcome.message)
