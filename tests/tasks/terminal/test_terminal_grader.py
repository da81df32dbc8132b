import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.programs import require_program
from support.shell import GREETER, write_task

from playproof.errors import UsageError
from playproof.tasks import GradingFault, grade, hidden_tests, load_task, read_work
from playproof.tasks.terminal.difference import show_difference

CASE = '[[cases]]\nname = "Hidden_{}"\ndescription = "Prints."\n'


def results(tmp_path, program, cases=None, **more):
    require_program("bwrap")
    return grade(load_task(write_task(tmp_path, cases=cases)), {"main.py": program, **more}).results


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("print('hello ')", "- hello\n+ hello·"),
        ("print('hello', end='')", "+ hello (no newline at the end)"),
        ("print('hello\\r')", "+ hello\\r"),
        ("print('hello\\n')", "  hello\n+ (empty line)"),
        ("print('\\x1b[2Jhello')", "+ \\x1b[2Jhello"),
        ("import os; os.write(1, b'hell\\xff\\n')", "+ hell\\ufffd"),
        ("print('hello'); 1 / 0", "The exit status was 1, not 0.\nStandard error ended with:"),
        ("input()", "EOFError"),
        ("while True: print('hello')", "printed more than 256 KB, and was stopped"),
        ("import time\nwhile True: time.sleep(1)", "slept or waited for more than 3 seconds"),
    ],
)
def test_a_failure_shows_its_cause(tmp_path, program, message):
    (result,) = results(tmp_path, program)
    assert not result.passed
    assert message in result.message


def test_standard_error_and_further_modules_are_allowed(tmp_path):
    program = "import sys, greeting; print('debug', file=sys.stderr)"
    assert results(tmp_path, program, **{"greeting.py": GREETER})[0].passed


def test_an_endless_loop_meets_the_cap(tmp_path):
    cases = "cpu_seconds = 0.3\n" + CASE.format("A") + 'stdout = ""\n'
    assert "more than 0.3 seconds of CPU time" in results(tmp_path, "while True: pass", cases)[0].message


def test_a_case_sees_its_own_files_and_nothing_of_the_case_before(tmp_path):
    program = "import os; print(sorted(os.listdir()), os.listdir('/tmp'), open('in').read()); open('/tmp/x', 'w')"
    cases = "".join(CASE.format(n) + f"files.in = '{n}'\nstdout = \"['in', 'main.py'] [] {n}\\n\"\n" for n in "AB")
    assert [result.message for result in results(tmp_path, program, cases, **{"in/the-way": ""})] == ["", ""]


def test_a_judge_decides_and_a_broken_one_gives_no_score(tmp_path):
    require_program("bwrap")
    task = load_task(write_task(tmp_path, cases=CASE.format("A") + 'judge = "judge.py"\n'))
    (tmp_path / "Greet/judge.py").write_text("import sys\nif int(open(sys.argv[1]).read()) % 2: print('Odd.')")
    assert grade(task, {"main.py": "print(4)"}).score == 1
    assert grade(task, {"main.py": "print(3)"}).results[0].message.startswith("Odd.")
    with pytest.raises(GradingFault, match=r"judge\.py broke on Hidden_A \(ValueError"):
        grade(task, {"main.py": GREETER})


def test_a_single_file_is_the_program_whatever_its_name_and_line_ends(tmp_path):
    task = load_task(write_task(tmp_path / "echo"))
    (tmp_path / "mine.txt").write_bytes(b"\xef\xbb\xbf" + GREETER.replace("\n", "\r\n").encode())
    assert read_work(task, tmp_path / "mine.txt") == {"main.py": GREETER}


def test_a_missing_program_is_named(tmp_path):
    require_program("bwrap")
    (result,) = grade(load_task(write_task(tmp_path)), {"other.py": GREETER}).results
    assert result.message == "There is no file main.py."


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (CASE.format("A"), "either `stdout` or `judge`"),
        (CASE.format("A") + 'stdot = ""', "Did you mean `stdout`"),
        ((CASE.format("A") + 'stdout = ""\n') * 2, "two cases are called Hidden_A"),
        (CASE.format("A") + 'judge = "../../x.py"', "outside its folder"),
        ('cpu_seconds = {case = "B", times = 2}\n' + CASE.format("A") + 'stdout = ""', "name of a case"),
    ],
)
def test_a_mistake_in_the_cases_is_explained(tmp_path, cases, message):
    with pytest.raises(UsageError, match=message):
        hidden_tests(load_task(write_task(tmp_path, cases=cases)))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text("a \n\t\r·", max_size=12), st.text("a \n\t\r·", max_size=12))
def test_every_difference_shows(expected, printed):
    marks = {line[0] for line in show_difference(expected, printed).split("\n")[1:]}
    assert bool(marks & {"+", "-"}) == (expected != printed)
