"""The six app tools, on one file that is held in memory."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Annotated, Any, get_type_hints

import msgspec
from msgspec import Meta, Struct

from playproof.agent.app import edits, wording
from playproof.agent.app.edits import Change, Refused
from playproof.agent.workers import in_worker
from playproof.agent.workspace import Tool, ToolResult
from playproof.records import AppCheck, Rejection, Reminder, Trial
from playproof.tasks import APP_FILE, Files, Task
from playproof.tasks.task import Phase

MAX_CHARACTERS = 200_000

# Bounded only so that a number always prints.
Line = Annotated[int, Meta(gt=-(10**9), lt=10**9)]


class CreateFile(Struct):
    """Write the app. Works once: after that, edit the file."""

    content: Annotated[str, Meta(description="The whole SC# source.")]


class EditFile(Struct):
    """Replace one exact occurrence of a text in the file, and show the result."""

    old_text: Annotated[str, Meta(description="Text that occurs exactly once in the file, without line numbers.")]
    new_text: Annotated[str, Meta(description="What takes its place; empty to delete it.")]


class ReplaceLines(Struct):
    """Replace a range of lines, never the whole file. The lines after it move, also for later calls in this answer."""

    first: Annotated[Line, Meta(description="The first line to replace, counted from 1.")]
    last: Annotated[Line, Meta(description="The last line to replace, included.")]
    text: Annotated[str, Meta(description="The new lines, without line numbers; empty to delete the range.")]


class ViewFile(Struct):
    """Show the file, or a range of it, with line numbers."""

    first: Annotated[int | None, Meta(description="The first line to show.")] = None
    last: Annotated[int | None, Meta(description="The last line to show.")] = None


class CheckApp(Struct):
    """Compile the app, check the globals that the task requires, and run your own tests under several seeds."""


class SubmitApp(Struct):
    """Hand in the app, which ends your work on it. Refused unless it compiles and your own tests pass."""


class AppWorkspace:
    system_prompt = wording.SYSTEM_PROMPT

    def __init__(self, task: Task) -> None:
        self.tools = [
            self._tool(CreateFile, self._create),
            self._tool(EditFile, self._edit),
            self._tool(ReplaceLines, self._replace),
            self._tool(ViewFile, self._view, read_only=True),
            self._tool(CheckApp, self._check, read_only=True),
            self._tool(SubmitApp, self._submit, read_only=True),
        ]
        self._task = task
        self._phase = task.phase(1)
        self._text = ""
        self._checked: AppCheck | None = None
        """Of the text as it is now."""
        self._accepted: list[dict[str, Any] | None] = []
        """The arguments of this phase's accepted calls."""

    async def enter(self, trial: Trial, files: Files) -> None:
        phase = trial.phases[-1]
        self._phase = self._task.phase(phase.number)
        self._text = files.get(APP_FILE, "")
        calls = [call for round_ in phase.rounds for call in round_.calls]
        self._accepted = [call.arguments for call in calls if not call.rejection]
        self._checked = next((call.check for call in reversed(calls) if call.check or call.version), None)

    async def snapshot(self) -> Files:
        return {APP_FILE: self._text} if self._text else {}

    def reminder(self) -> tuple[Reminder, str]:
        kind: Reminder = "no_file" if not self._text else "submit" if self._checked and self._checked.clean else "go_on"
        return kind, wording.REMINDERS[kind]

    async def close(self) -> None:
        """There is nothing to release."""

    def _tool(self, kind: type[Struct], act: Callable[[Any], Awaitable[ToolResult]], read_only: bool = False) -> Tool:
        async def run(arguments: Struct) -> ToolResult:
            try:
                result = await act(arguments)
            except Refused as refusal:
                return ToolResult(str(refusal), refusal.rejection)
            if not result.rejection:
                self._accepted.append(msgspec.to_builtins(arguments))
            return result

        return Tool(kind.__name__, kind.__doc__ or "", _schema(kind), kind, run, read_only)

    async def _create(self, call: CreateFile) -> ToolResult:
        if self._text:
            raise Refused("file_exists", wording.FILE_EXISTS)
        self._save(_with_line_feeds(call.content).removeprefix("\ufeff"))
        size = wording.count(len(edits.lines_of(self._text)), "line")
        return ToolResult(f"Created the file, with {size}. Call CheckApp to compile it.")

    async def _edit(self, call: EditFile) -> ToolResult:
        if not self._text:
            return ToolResult(wording.NO_FILE, "no_file")
        old, new = _with_line_feeds(call.old_text), _with_line_feeds(call.new_text)
        repeated = msgspec.to_builtins(call) in self._accepted
        return self._apply(edits.replace_text(self._text, old, new, repeated=repeated))

    async def _replace(self, call: ReplaceLines) -> ToolResult:
        if not self._text:
            return ToolResult(wording.NO_FILE, "no_file")
        # A deletion leaves nothing to recognise it by, so it is a repeat only straight after itself.
        repeated = msgspec.to_builtins(call) in (self._accepted if call.text else self._accepted[-1:])
        text = _with_line_feeds(call.text)
        return self._apply(edits.replace_lines(self._text, call.first, call.last, text, repeated=repeated))

    async def _view(self, call: ViewFile) -> ToolResult:
        if not self._text:
            return ToolResult(wording.NO_FILE, failed=True)
        lines = edits.lines_of(self._text)
        shown = edits.numbered(lines, call.first or 1, call.last if call.last and call.last > 0 else len(lines))
        size = f"The file has {wording.count(len(lines), 'line')}"
        return ToolResult(f"{size}.\n{shown}" if shown else f"{size}, and none in that range.")

    async def _check(self, _: CheckApp) -> ToolResult:
        if not self._text:
            return ToolResult(wording.NO_FILE, failed=True)
        check, seconds = await self._current_check()
        return ToolResult(wording.describe_check(check), failed=not check.clean, check=check, seconds=seconds)

    async def _submit(self, _: SubmitApp) -> ToolResult:
        if not self._text:
            return ToolResult(wording.NO_FILE, "no_file")
        check, seconds = await self._current_check()
        if check.submittable:
            return ToolResult("Submitted.", check=check, submitted=True, seconds=seconds)
        rejection: Rejection = "own_test_failed" if check.compiles else "does_not_compile"
        return ToolResult(f"Not submitted. {wording.describe_check(check)}", rejection, check=check, seconds=seconds)

    async def _current_check(self) -> tuple[AppCheck, float]:
        seconds = 0.0
        if self._checked is None:
            self._checked, seconds = await in_worker(_check_app, self._phase, self._text)
        return self._checked, seconds

    def _apply(self, change: Change) -> ToolResult:
        self._save(change.text)
        lines = edits.lines_of(change.text)
        shown = edits.excerpt(lines, change.first, change.last)
        return ToolResult(f"Changed. The file now has {wording.count(len(lines), 'line')}.\n{shown}")

    def _save(self, text: str) -> None:
        if not text.strip():
            raise Refused("wrong_arguments", wording.EMPTY_FILE)
        if len(text) > MAX_CHARACTERS:
            raise Refused(
                "too_large", f"the file would have {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
            )
        self._text = text
        self._checked = None


def _check_app(phase: Phase, text: str) -> AppCheck:
    """Only the worker loads the compiler."""
    from playproof.tasks.app.check import check_app

    return check_app(phase, text)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@cache
def _schema(kind: type[Struct]) -> dict[str, Any]:
    """Only `type` and `description`: some templates and servers drop or choke on the rest of JSON Schema."""
    properties = {
        name: {
            "type": "string" if hint.__origin__ is str else "integer",
            "description": hint.__metadata__[-1].description,
        }
        for name, hint in get_type_hints(kind, include_extras=True).items()
    }
    required = [field.name for field in msgspec.structs.fields(kind) if field.required]
    return {"type": "object", "properties": properties, "required": required}
