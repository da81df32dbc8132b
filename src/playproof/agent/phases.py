"""A trial from its first phase to its score, or from wherever its records stop."""

import contextlib
from typing import TYPE_CHECKING

import msgspec

from playproof.agent import messages
from playproof.agent.calls import describe_tools
from playproof.agent.grading import Timeline
from playproof.agent.session import Agent, PhaseOver, Session
from playproof.agent.workspace import Workspace
from playproof.errors import PlayproofError
from playproof.models.settings import ChatError, OnProgress
from playproof.records import End, Journal, PhaseEnded, PhaseStarted, RecordingError, Trial, TrialEnded, Version
from playproof.tasks import Task, reference

if TYPE_CHECKING:
    from playproof.models.client import Client


class Player(msgspec.Struct):
    """All that a trial needs besides its task and its records."""

    client: "Client | None"
    """None where the agent brings its own model."""
    agent: Agent
    on_progress: OnProgress | None = None


async def play_trial(task: Task, journal: Journal, player: Player) -> None:
    """Always ends the trial's records, unless it is cancelled or they can't be written."""
    try:
        ended = TrialEnded(await _play_phases(task, journal, player))
    except RecordingError:
        raise
    except ChatError as error:
        ended = TrialEnded("server_error" if error.failure.blame == "server" else "setup_error", str(error))
    except (PlayproofError, OSError) as error:
        ended = TrialEnded("setup_error", str(error))
    except Exception as error:
        # One trial's trouble must not end a night's sweep, nor count against the model.
        ended = TrialEnded("setup_error", f"A fault in Playproof itself: {error!r}. Please report it.")
    if player.client:
        ended.message = player.client.redact(ended.message)
    journal.append(ended)


def open_workspace(task: Task) -> Workspace:
    if task.workspace == "app":
        from playproof.agent.app.workspace import AppWorkspace

        return AppWorkspace(task)
    from playproof.agent.shell.workspace import ShellWorkspace

    return ShellWorkspace(task)


async def _play_phases(task: Task, journal: Journal, player: Player) -> End:
    trial = journal.trial
    workspace = open_workspace(task)
    try:
        if not trial.phases:
            journal.append(_next_phase(task, trial, workspace))
        while True:
            end = await _play_phase(task, journal, player, workspace)
            if len(trial.phases) == len(task.phases):
                return end
            journal.append(_next_phase(task, trial, workspace))
    finally:
        await workspace.close()


async def _play_phase(task: Task, journal: Journal, player: Player, workspace: Workspace) -> End:
    trial = journal.trial
    phase = trial.phases[-1]
    timeline = Timeline(task, journal)
    async with contextlib.aclosing(timeline):
        end = phase.end
        if end is None:
            await workspace.enter(trial, trial.versions[phase.versions[-1]])
            session = Session(task, journal, player.client, workspace, timeline.add, player.on_progress)
            try:
                end = await player.agent(session)
            except PhaseOver as over:
                end = over.end
            journal.append(PhaseEnded(end))
        await timeline.complete()
    return end


def _next_phase(task: Task, trial: Trial, workspace: Workspace) -> PhaseStarted:
    number = len(trial.phases) + 1

    def scaffold() -> Version:
        return Version(max(trial.versions) + 1, dict(reference(task, number - 1)))

    if number > 1 and trial.setup.build == "cumulative":
        prompt = task.phase(number).prompt
        if trial.started.reset_failed and trial.phases[-1].outcome in ("wrong", "stuck"):
            return PhaseStarted(number, f"{messages.RESET}\n\n{prompt}", version=scaffold())
        return PhaseStarted(number, prompt)
    system, tools = describe_tools(workspace, trial.setup.protocol)
    if number == 1:
        return PhaseStarted(number, f"{task.opening_prompt(number)}\n{messages.BEGIN[task.workspace]}", system, tools)
    prompt = f"{task.opening_prompt(number)}\n{messages.scaffolded(number)}"
    return PhaseStarted(number, prompt, system, tools, scaffold())
