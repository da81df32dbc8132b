"""Trajectories in the Agent Trajectory Interchange Format, which Harbor and its viewers read."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from playproof.analysis.privacy import without_homes, without_urls
from playproof.analysis.results import Results
from playproof.analysis.summary import TrialSummary
from playproof.records import Phase, Round, Trial
from playproof.records.folder import slug
from playproof.report.exports import encode_json

SCHEMA = "ATIF-v1.6"

Json = dict[str, Any]


def write_atif(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for summary in results.trials:
        trial = results.records[summary.id]
        text = without_homes(encode_json(trajectory(summary, trial)))
        # Not the names in the report, which change as a run grows and would leave a trial there twice.
        name = f"{slug(without_urls(trial.setup.name))}-{slug(trial.task.name)}-{trial.number}-{trial.id}.json"
        (folder / name).write_text(text, encoding="utf-8")


def trajectory(summary: TrialSummary, trial: Trial) -> Json:
    """A scaffolded build holds several conversations; each begins with a system step."""
    steps = [step for phase in trial.phases for step in _steps(phase)]
    tools = trial.phases[0].started.tools if trial.phases else []
    return {
        "schema_version": SCHEMA,
        "session_id": trial.id,
        "agent": {
            "name": "playproof" if trial.setup.agent == "builtin" else trial.setup.agent,
            "version": trial.started.playproof,
            "model_name": summary.setup,
            "tool_definitions": [t if "function" in t else {"type": "function", "function": t} for t in tools],
        },
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": _known(
            total_prompt_tokens=summary.tokens_in,
            total_completion_tokens=summary.tokens_out,
            total_cached_tokens=summary.tokens_cached,
            total_steps=len(steps),
        ),
        "extra": {
            name: getattr(summary, name)
            for name in ("setup", "task", "trial", "variant", "scripted", "score", "best_score", "end", "findings")
        },
    }


def _steps(phase: Phase) -> list[Json]:
    opening = {"timestamp": _timestamp(phase.started.at), "extra": {"phase": phase.number}}
    steps: list[Json] = []
    if phase.started.system is not None:
        steps.append({"source": "system", "message": phase.started.system, **opening})
    steps.append({"source": "user", "message": phase.started.prompt, **opening})
    for round_ in phase.rounds:
        steps.append(_answer(phase, round_))
        if round_.handled and round_.handled.reminder:
            steps.append({"source": "user", "message": round_.handled.message})
    return steps


def _answer(phase: Phase, round_: Round) -> Json:
    reply, usage = round_.reply, round_.reply.usage
    sent = {call.id: call.arguments for call in reply.calls}
    calls, observed = [], []
    for index, call in enumerate(round_.calls, 1):
        call_id = call.id or f"call-{phase.number}-{round_.number}-{index}"
        calls.append({"tool_call_id": call_id, "function_name": call.name, "arguments": call.arguments or {}})
        observed.append({"source_call_id": call_id, "content": call.output})
    rejected = {
        entry["tool_call_id"]: _known(
            kind=call.rejection, arguments=sent.get(call.id) if call.arguments is None else None
        )
        for entry, call in zip(calls, round_.calls, strict=True)
        if call.rejection
    }
    return _known(
        source="agent",
        timestamp=_timestamp(round_.handled.at) if round_.handled else None,
        message=reply.content,
        reasoning_content=reply.reasoning or None,
        tool_calls=calls or None,
        observation={"results": observed} if observed else None,
        metrics=_known(prompt_tokens=usage.tokens_in, completion_tokens=usage.tokens_out, cached_tokens=usage.cached),
        extra=_known(phase=phase.number, round=round_.number, rejected=rejected or None),
    )


def _known(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
