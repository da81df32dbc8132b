"""Trials written event by event, for testing what is derived from the records."""

import json
from itertools import count

from playproof import records as r

TESTS = {
    "Hidden_Start": ("The game starts with three lives.", ("state",), ("R1",)),
    "Hidden_Move": ("The arrow keys move the paddle.", ("input",), ("R2",)),
    "Hidden_Score": ("A catch scores ten points.", ("rules",), ("R3",)),
    "Hidden_Screen": ("The score stands on the screen.", ("screen", "rules"), ("R4",)),
}
GAME = "".join(f"int value{n} = {n};\n" for n in range(30))
CLEAN = r.AppCheck(tests=(r.OwnTest("Starts", "passed"), r.OwnTest("Moves", "passed")))
BROKEN = r.AppCheck(errors="app.scs(12,1): error: } expected\n    void AppFrame() {\n    ^")

_clock = count(1_800_000_000)


def grade(*failing, builds=True, message="Assertion failed: score == 10\nscore = 0", phase=1, **more):
    results = [r.Result("Build", "passed" if builds else "failed", "" if builds else BROKEN.errors, phase=phase)]
    for name, (description, tags, rules) in TESTS.items():
        failed = name in failing or not builds
        status, why = ("failed", message) if failed else ("passed", "")
        results.append(r.Result(name, status, why, description, tags, rules, phase, **(more if failed else {})))
    return r.Grade(tuple(results))


class Play:
    """`Play().write(GAME).check().submit()` gives a Trial; `.events` is what its file would hold."""

    def __init__(self, setup="model", task="catch", number=1, budget=None, faults=(), prompt="Build it.", **task_info):
        self.setup = r.Setup(setup) if isinstance(setup, str) else setup
        self.started = r.TrialStarted(
            setup=self.setup,
            task=r.TaskInfo(task, **{"content_hash": "0123456789abcdef", **task_info}),
            number=number,
            budget=budget or r.Budget(60, 200_000),
            rules=1,
            playproof="0.1.0",
            server=r.ServerInfo("llama-server", self.setup.model, version="b1"),
            faults=list(faults),
            at=next(_clock),
        )
        self.events, self.phase, self.version = [], 0, 0
        self.next_phase(prompt, system="You build games.")

    def next_phase(self, prompt="Go on.", system=None):
        self.phase += 1
        tools = [{"name": "CheckApp", "description": "Checks.", "parameters": {"type": "object"}}] if system else []
        return self.add(r.PhaseStarted(self.phase, prompt, system, tools))

    def add(self, *events):
        self.events += events
        return self

    def answer(self, *calls, text="", reasoning="", tokens=(1000, 100), seconds=2.0, **handled):
        for call in calls:
            call.id = call.id or f"call{len(self.events)}{call.name}"
        reply = r.Reply(
            content=text or f"Trial {self.started.number}.",
            reasoning=reasoning,
            calls=tuple(r.ToolCall(call.id, call.name, json.dumps(call.arguments or "{broken")) for call in calls),
            usage=r.Usage(*tokens),
            timing=r.Timing(seconds, 0.5, tokens[1] and tokens[1] / seconds),
        )
        return self.add(r.Answered(reply), r.Handled(list(calls), **handled))

    def write(self, source=GAME, graded=None, path="app.scs", **answer):
        self.version += 1
        name = "CreateFile" if self.version == 1 else "EditFile"
        call = r.Call(name, "Done.", arguments={"content": source}, version=r.Version(self.version, {path: source}))
        return self.answer(call, **answer).add(r.Graded(self.phase, self.version, graded or grade()))

    def check(self, check=CLEAN, times=1, **answer):
        for _ in range(times):
            self.answer(r.Call("CheckApp", check.errors or "It compiles.", arguments={}, check=check), **answer)
        return self

    def reject(self, kind, name="EditFile", **answer):
        return self.answer(r.Call(name, f"Rejected: {kind}.", rejection=kind), **answer)

    def say(self, text="Let me think.", reminder="go_on", times=1):
        for _ in range(times):
            self.answer(text=text, reminder=reminder, message="Call a tool.")
        return self

    def end_phase(self, end="submitted"):
        if not self.version:
            self.add(r.Graded(self.phase, 0, grade(builds=False)))
        return self.add(r.PhaseEnded(end))

    def submit(self):
        self.answer(r.Call("SubmitApp", "Submitted.", arguments={}, check=CLEAN), done="submitted")
        return self.end("submitted")

    def end(self, end, message=""):
        if end not in r.UNSCORED_ENDS:
            self.end_phase(end)
        return self.add(r.TrialEnded(end, message, at=self.started.at + 0.5)).trial()

    def trial(self):
        trial = r.Trial(self.started, self.events)
        trial.events = self.events
        return trial


def scoring(setup, *scores, task="catch", **more):
    """A trial for each score: 1, 0, 0.8, or None for an unscored one."""
    grades = {1: grade(), 0.8: grade("Hidden_Score"), 0: grade(builds=False)}
    plays = [Play(setup, task, number, **more) for number in range(1, len(scores) + 1)]
    return [
        play.end("server_error", "The server went away.") if score is None else play.write(GAME, grades[score]).submit()
        for play, score in zip(plays, scores, strict=True)
    ]


def save(folder, trials):
    """Write a run folder through the real journal."""
    with r.open_folder(folder) as run:
        for trial in trials:
            at = trial.started.at
            journal = run.journal(trial.started)
            trial.started.at = at
            for event in trial.events:
                journal.append(event)
    return folder
