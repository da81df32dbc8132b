"""Loading, grading and validating tasks."""

from playproof.records.grades import Grade, Result
from playproof.tasks.files import APP_FILE, Files
from playproof.tasks.grading import GradingFault, HiddenTest, grade, hidden_tests, read_work, reference
from playproof.tasks.task import DEFAULT_TASKS, Phase, Task, builtin_names, load_task

__all__ = [
    "APP_FILE",
    "DEFAULT_TASKS",
    "Files",
    "Grade",
    "GradingFault",
    "HiddenTest",
    "Phase",
    "Result",
    "Task",
    "builtin_names",
    "grade",
    "hidden_tests",
    "load_task",
    "read_work",
    "reference",
]
