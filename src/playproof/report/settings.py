"""What a reader needs in order to repeat a setup: its settings, and the command."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import PureWindowsPath

import msgspec

from playproof.analysis.privacy import without_urls
from playproof.analysis.results import Results
from playproof.analysis.wording import count, duration
from playproof.records import Setup, Trial
from playproof.records.setups import MCP_AGENT


class SetupSheet(msgspec.Struct, frozen=True):
    name: str
    scripted: str
    settings: dict[str, str]
    commands: list[str]


def sheets(results: Results) -> list[SetupSheet]:
    """In the order of the standings."""
    trials: dict[str, list[Trial]] = {standing.setup: [] for standing in results.standings}
    for summary in results.trials:
        trials[summary.setup].append(results.records[summary.id])
    return [SetupSheet(name, own[0].setup.scripted, _settings(own), _commands(own)) for name, own in trials.items()]


def dates(trials: Iterable[Trial]) -> str:
    days = sorted({f"{datetime.fromtimestamp(trial.started.at, UTC):%Y-%m-%d}" for trial in trials})
    return f"{days[0]} to {days[-1]}" if len(days) > 1 else "".join(days)


def _settings(trials: Sequence[Trial]) -> dict[str, str]:
    setup = trials[0].setup
    starts = [trial.started for trial in trials]
    servers = [start.server for start in starts] + [resume.server for trial in trials for resume in trial.resumes]
    agents = [phase.briefing.agent for trial in trials for phase in trial.phases if phase.briefing]
    rules = _each(str(start.rules) for start in starts)
    own_mode = {True: " (it reasons)", False: " (it doesn't reason)", None: ""}[starts[0].thinks]
    defaults = {key: value for key, value in servers[0].default_sampling.items() if key not in setup.sampling}
    settings = {
        "Model": _base_name(setup.model),
        "Weights": _base_name(setup.weights or ""),
        "Quantisation": setup.quantisation or "unknown",
        "Mode": setup.mode or f"the server's own{own_mode}",
        "Server": _each(f"{server.runtime} {server.version or ''}".strip() for server in servers),
        "Context": count(setup.context, "token") if setup.context else "unknown",
        "Sampling": ", ".join(_pairs(setup.sampling)) or "the server's own",
        "Server's sampling": ", ".join(_pairs(defaults)),
        "Labels": ", ".join(_pairs(setup.labels)),
        "Agent": f"{_each(agents) or setup.agent}, {setup.protocol} tool calls, rules {rules}",
        "Build": setup.build if any(trial.task.phases > 1 for trial in trials) else "",
        "Budget of a phase": _each(_budget(trial) for trial in trials),
        "Tasks": ", ".join(dict.fromkeys(f"{t.task.name} ({t.task.content_hash[:8]})" for t in trials)),
        "Playproof": _each(start.playproof for start in starts),
        "Run on": dates(trials),
    }
    if setup.agent == MCP_AGENT:
        settings |= dict.fromkeys(("Mode", "Sampling", "Tokens", "Access to the disk"), "unknown")
        settings["Agent"] = f"{_each(agents)}, an outside agent over MCP, rules {rules}"
        settings["Budget of a phase"] = _each(count(start.budget.rounds, "call") for start in starts)
    return {name: without_urls(value) for name, value in settings.items() if value}


def _budget(trial: Trial) -> str:
    budget = trial.started.budget
    limit = f", {duration(budget.seconds)}" if budget.seconds else ""
    return f"{count(budget.rounds, 'round')}, {count(budget.tokens, 'output token')}{limit}"


def _commands(trials: Sequence[Trial]) -> list[str]:
    """One for each set of tasks that ran under the same options."""
    setup = trials[0].setup
    if setup.scripted:
        return ["playproof demo"]
    if setup.agent == MCP_AGENT:
        return [_mcp_command(trial) for trial in trials]
    runs: dict[tuple[str, str, bool], list[Trial]] = {}
    for trial in trials:
        runs.setdefault((trial.task.name, trial.started.conditions, trial.task.variant > 0), []).append(trial)
    tasks: dict[tuple[str, ...], dict[str, None]] = {}
    for (name, _, vary), own in runs.items():
        budget = own[0].started.budget
        options = ["--trials", str(max(trial.number for trial in own)), *_setup_options(setup), *["--vary"] * vary]
        options += ["--max-rounds", str(budget.rounds), "--max-tokens", str(budget.tokens)]
        options += ["--time-limit", f"{budget.seconds:g}s"] if budget.seconds else []
        options += ["--reset-failed"] * own[0].started.reset_failed
        tasks.setdefault(tuple(options), {})[f"./{name}" if own[0].task.path else name] = None
    start = ["playproof", "run", "--url", "URL", "--model", _base_name(setup.model)]
    commands = ([*start, *_repeated("--task", names), *options] for options, names in tasks.items())
    return [shlex.join(map(without_urls, words)) for words in commands]


def _mcp_command(trial: Trial) -> str:
    setup, task = trial.setup, trial.task
    words = ["playproof", "mcp", f"./{task.name}" if task.path else task.name, "--model", _base_name(setup.model)]
    words += ["--trial", str(trial.number), "--variant", str(task.variant), *_repeated("--label", _pairs(setup.labels))]
    return shlex.join(map(without_urls, [*words, "--max-rounds", str(trial.started.budget.rounds)]))


def _setup_options(setup: Setup) -> list[str]:
    options = _repeated("--sampling", _pairs(setup.sampling)) + _repeated("--label", _pairs(setup.labels))
    usual = Setup(setup.model)
    for field in ("mode", "protocol", "agent", "build"):
        if getattr(setup, field) != getattr(usual, field):
            options += [f"--{field}", getattr(setup, field)]
    return options


def _repeated(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _pairs(values: Mapping[str, object]) -> list[str]:
    return [f"{key}={v if isinstance(v, str) else msgspec.json.encode(v).decode()}" for key, v in values.items()]


def _each(values: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(values))


def _base_name(model: str) -> str:
    """Some servers name a model by its path. A repository's name, such as `Qwen/Qwen3`, stays whole."""
    path = PureWindowsPath(model)
    return path.name if path.anchor else model
