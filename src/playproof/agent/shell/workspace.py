"""The four shell tools, each of which acts wholly inside the trial's sandbox."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from playproof.agent.app.edits import Refused
from playproof.agent.shell import text
from playproof.agent.shell.tools import DESCRIPTIONS, SYSTEM_PROMPT, Bash, Edit, Read, Write
from playproof.agent.workspace import Tool, ToolResult
from playproof.records import Trial
from playproof.sandbox import Limits, Sandbox
from playproof.tasks import Files, Task

FULL_OUTPUT = "/tmp/last-output.txt"

T = TypeVar("T")


class ShellWorkspace:
    system_prompt = SYSTEM_PROMPT
    limits = Limits()

    def __init__(self, task: Task) -> None:
        self.tools = [
            self._tool(Read, _read),
            self._tool(Write, _write),
            self._tool(Edit, _edit),
            self._tool(Bash, self._bash),
        ]
        # A thread of its own, because a long command must not hold up another trial's.
        self._thread = ThreadPoolExecutor(1, f"sandbox-{task.name}")
        self._sandbox: Sandbox | None = None
        self._mounts: Sequence[Path] = ()

    async def use(self, action: Callable[[Sandbox], T]) -> T:
        """Do something with the sandbox, on its thread."""

        def act() -> T:
            self._sandbox = self._sandbox or Sandbox(self._mounts)
            return action(self._sandbox)

        return await asyncio.wrap_future(self._thread.submit(act))

    async def enter(self, trial: Trial, files: Files) -> None:
        await self.use(lambda sandbox: sandbox.restore(files))

    async def show(self, mounts: Sequence[Path]) -> None:
        """Move the work to a sandbox that also sees these folders of the host."""
        if mounts != self._mounts:
            files = await self.snapshot()
            await self.use(Sandbox.close)
            self._sandbox, self._mounts = None, mounts
            await self.use(lambda sandbox: sandbox.restore(files))

    async def snapshot(self) -> Files:
        return await self.use(Sandbox.snapshot)

    def reminder(self) -> None:
        """An answer without a call finishes the phase."""

    async def close(self) -> None:
        if self._sandbox:
            self._sandbox.kill()
        closed = self._thread.submit(lambda: self._sandbox.close() if self._sandbox else None)
        self._thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))

    def _tool(self, kind: type[msgspec.Struct], act: Callable[[Sandbox, Any], ToolResult]) -> Tool:
        name = kind.__name__.lower()

        async def run(call: Any) -> ToolResult:
            try:
                return await self.use(lambda sandbox: act(sandbox, call))
            except Refused as refusal:
                message = str(refusal)
                return ToolResult(message.replace("changed", "read", 1) if kind is Read else message, refusal.rejection)
            except OSError as error:
                if kind is Bash:
                    raise
                message = f"Can't {name} {call.path[:200]}: {error}."
                return (
                    ToolResult(message, "no_file") if "No such file" in str(error) else ToolResult(message, failed=True)
                )

        return Tool(name, *DESCRIPTIONS[kind], kind, run, read_only=kind is Read)

    def _bash(self, sandbox: Sandbox, call: Bash) -> ToolResult:
        limits = msgspec.structs.replace(
            self.limits, seconds=min(call.timeout or self.limits.seconds, self.limits.seconds)
        )
        outcome = sandbox.run(["bash", "-c", call.command], limits, merge_output=True)
        shown, notes = outcome.stdout.removesuffix("\n") if outcome.stdout else "(no output)", []
        if (end := text.tail(outcome.stdout)) is not None:
            shown, lines = end, shown.count("\n") + 1
            notes.append(f"[Only the end of {lines} lines.{_keep(sandbox, outcome.stdout)}]")
        if outcome.stopped:
            notes.append(f"The command {outcome.why_stopped(limits)}, and was stopped.")
        elif outcome.status:
            notes.append(f"The command {outcome.why_stopped(limits)}.")
        if outcome.left_processes:
            notes.append("Its background processes were ended.")
        return ToolResult("\n\n".join([shown, *notes]), failed=bool(outcome.stopped or outcome.status))


def _keep(sandbox: Sandbox, output: str) -> str:
    try:
        sandbox.write(FULL_OUTPUT, output)
    except OSError:
        return ""
    return f" All are in {FULL_OUTPUT}."


def _read(sandbox: Sandbox, call: Read) -> ToolResult:
    return ToolResult(text.window(sandbox.read(call.path), call.offset, call.limit))


def _write(sandbox: Sandbox, call: Write) -> ToolResult:
    sandbox.write(call.path, call.content)
    return ToolResult(f"Wrote {len(call.content.encode())} bytes to {call.path}.")


def _edit(sandbox: Sandbox, call: Edit) -> ToolResult:
    edits = text.replacements(call)
    sandbox.write(call.path, text.replace(sandbox.read(call.path, errors="strict"), edits))
    return ToolResult(f"Made {len(edits)} replacement{'s' * (len(edits) != 1)} in {call.path}.")
