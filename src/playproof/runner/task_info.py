"""A task as the records know it."""

from playproof.records import TaskInfo
from playproof.tasks import Task
from playproof.tasks.task import BUILTIN


def describe_task(task: Task) -> TaskInfo:
    return TaskInfo(
        name=task.name,
        content_hash=task.content_hash,
        variant=task.variant,
        workspace=task.workspace,
        title=task.manifest.title,
        phase_titles=[phase.title for phase in task.phases],
        path=None if task.folder.parent == BUILTIN else str(task.folder.resolve()),
    )
