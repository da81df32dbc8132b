"""What a report shows about a final version beyond its results."""

import re

from playproof.records.grades import Grade
from playproof.scsharp import CompileError, Source
from playproof.scsharp.syntax import nodes, parse
from playproof.tasks.app.suite import Suite, declarations, hidden_tests
from playproof.tasks.files import APP_FILE, Files
from playproof.tasks.grading import rules_in_force
from playproof.tasks.task import REQUIRED, Task

_KEY = re.compile(r"\b(Left|Right|Up|Down|Space|Enter|Escape)\b|^([A-Z]) (?=\w+s\b)")


def failure_screenshots(task: Task, files: Files, grade: Grade) -> dict[str, bytes]:
    """A PNG of the last whole frame before each failure, by the test's name."""
    seeds = {(result.phase, result.name): result.seed for result in grade.failures if result.seed is not None}
    tests = [test for phase in task.phases for test in hidden_tests(phase) if (test.phase, test.name) in seeds]
    suite = Suite(task, Source(APP_FILE, files[APP_FILE]), tests, pictures=True)
    pictures = {test.name: suite.judge(test, [seeds[test.phase, test.name]], picture=True).png for test in tests}
    return {name: png for name, png in pictures.items() if png}


def unchecked_rules(task: Task, files: Files, phase: int | None = None) -> dict[str, str] | None:
    """The rules that none of the app's own tests can be checking, by id. None when the app doesn't parse.

    It goes by what each test mentions, so it misses a rule that is mentioned but badly tested, and never the reverse.
    """
    try:
        app = parse(Source(APP_FILE, files[APP_FILE]))
    except CompileError:
        return None
    mentions = [_mentions(test, app) for test in app if "Test" in test.attributes]
    variables = {variable.name for variable in declarations(task.phase(phase), REQUIRED)}
    return {
        rule: text
        for rule, text in rules_in_force(task, phase).items()
        if not any(all(mentioned & options for options in _needs(text, variables)) for mentioned in mentions)
    }


def _needs(rule: str, variables: set[str]) -> list[set[str]]:
    """Sets of words. A test of this rule has to mention one word of each."""
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", rule))))
    on_screen = re.search(r"\b(screen|shows|draws?|drawn|drawing|looks|pixels? (?:of|for))\b", rule)
    needs = [{"Frame"} if on_screen else quoted & variables, {"".join(key) for key in _KEY.findall(rule)}]
    return [options for options in needs if options]


def _mentions(test: nodes.Declaration, app: list[nodes.Declaration]) -> set[str]:
    """The names and texts in a test and in whatever it refers to."""
    found: set[str] = set()
    pending = [test]
    while pending:
        words = set()
        for node in nodes.walk(pending.pop()):
            if isinstance(node, nodes.Name | nodes.Member):
                words.add(node.name)
            elif isinstance(node, nodes.Literal) and isinstance(node.value, str):
                words.add(node.value)
        pending += [declaration for declaration in app if declaration.name in words - found]
        found |= words
    return found
