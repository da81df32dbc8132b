"""What a model is told about its app. Changing a word here changes the rules."""

from playproof.records import AppCheck, OwnTest, Reminder

SYSTEM_PROMPT = """\
You are a programmer who builds an app in SC#, a C#-like language, as one file. You work alone, through tools: code \
that you only write in an answer is not saved, and nobody will answer a question.

Write the app with CreateFile, with tests of your own. Change it with EditFile or ReplaceLines; it can't be written \
anew. CheckApp compiles it and runs your tests. When the check passes and the app does all that the task asks, call \
SubmitApp. Hidden tests then grade the last version of the file against the task's rules."""

REMINDERS: dict[Reminder, str] = {
    "no_file": "Your answer called no tool, and there is no file yet. Call CreateFile with the app's code.",
    "go_on": "Your answer called no tool, so nothing changed. "
    "Go on: change the file with EditFile or ReplaceLines, or call CheckApp.",
    "submit": "Your answer called no tool. The check passes: "
    "if the app does all that the task asks, call SubmitApp now.",
}
NO_FILE = "There is no file yet. Call CreateFile with the app's code."
FILE_EXISTS = "the file exists and can't be written anew. Change it with EditFile or ReplaceLines."
EMPTY_FILE = "that would leave the file empty."

SHOWN_FAILURES = 10
MESSAGE_LENGTH = 1500
_VERDICTS = {"failed": "failed", "by_chance": "depends on chance", "unfinished": "did not finish"}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def describe_check(check: AppCheck) -> str:
    if not check.compiles:
        return f"The app does not compile.\n\n{check.errors.rstrip()}"
    failures = [test for test in check.tests if test.status != "passed"]
    passed = len(check.tests) - len(failures)
    tests = f"Your tests: {passed} of {len(check.tests)} passed." if check.tests else "It has no [Test] functions."
    parts = [f"The app compiles. {tests}"]
    if check.unmet:
        parts.append("\n".join(["The task requires globals that the app lacks:", *check.unmet]))
    if check.crash:
        parts.append(f"The app fails when it runs with no input:\n{_shorten(check.crash)}")
    parts += map(_describe_failure, failures[:SHOWN_FAILURES])
    if len(failures) > SHOWN_FAILURES:
        parts.append(f"Not shown: {count(len(failures) - SHOWN_FAILURES, 'more failure')}.")
    return "\n\n".join(parts)


def _describe_failure(test: OwnTest) -> str:
    return f"{test.name} {_VERDICTS[test.status]}:\n{_shorten(test.message)}"


def _shorten(message: str) -> str:
    return message if len(message) <= MESSAGE_LENGTH else f"{message[:MESSAGE_LENGTH]} [cut]"
