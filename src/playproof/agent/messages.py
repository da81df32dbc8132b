"""What the loop tells a model, in any workspace. Changing a word here changes the rules."""

import difflib
from collections.abc import Sequence

from playproof.agent.rules import CALLS_IN_AN_ANSWER
from playproof.agent.workspace import Tool
from playproof.records import Call

ANSWER_CUT_OFF = "Your answer was cut off at the output limit. Go on with a shorter answer that calls a tool."
CALL_CUT_OFF = (
    "Not run: your answer was cut off at the output limit before this call was complete. Do the work in smaller calls."
)
AFTER_SUBMIT = "Not run: the work was already submitted."
TOO_MANY_CALLS = f"Not run: an answer may hold at most {CALLS_IN_AN_ANSWER} calls."
# Without a request at its end, a small model takes the prompt for a document and writes on.
BEGIN = {"app": "Call CreateFile now.", "shell": "Call your tools now: write the program, then run it to check it."}
RESET = "Your code was replaced with a working solution of the phases so far. Look at it before you change it."
NATIVE_HINT = "Call the tool through the tool-calling interface, one complete call at a time."
TEXT_HINT = "Write each call on a line of its own, as CALL Name(argument=value), with code in closed fenced blocks."


def scaffolded(phase: int) -> str:
    done = "phase 1" if phase == 2 else f"phases 1 to {phase - 1}"
    return f"A working solution of {done} is already in place. Look at it, then extend it to do phase {phase}."


def leaked(hint: str) -> str:
    return f"Not run: your answer holds a call in a form that is only text here. {hint}"


def unparsable(hint: str) -> str:
    return f"Not run: your answer could not be read as text and well-formed calls. {hint}"


def broken_arguments(tool: Tool, problem: str) -> str:
    return f"Not run: the arguments are not valid JSON ({problem}). Send one JSON object for {signature(tool)}."


def wrong_arguments(tool: Tool, problem: str) -> str:
    return f"Not run: {problem}. The tool is {signature(tool)}."


def unknown_tool(name: str, tools: Sequence[Tool]) -> str:
    by_lower_name = {tool.name.lower(): tool.name for tool in tools}
    name = name[:80]
    nearest = difflib.get_close_matches(name.lower(), by_lower_name, n=1, cutoff=0.7)
    guess = f" Did you mean {by_lower_name[nearest[0]]}?" if nearest else ""
    return f"Not run: there is no tool {name!r}.{guess} The tools are {', '.join(by_lower_name.values())}."


def missing_block(wanted: int, held: int) -> str:
    holds = {0: "no fenced code block", 1: "only BLOCK1"}.get(held, f"only BLOCK1 to BLOCK{held}")
    return (
        f"Not run: the call refers to BLOCK{wanted}, but this answer holds {holds}. "
        "Blocks count from 1 in each answer, so put the block and the call in the same answer."
    )


def signature(tool: Tool) -> str:
    required = tool.parameters.get("required", ())
    names = (name if name in required else f"{name}?" for name in tool.parameters["properties"])
    return f"{tool.name}({', '.join(names)})"


def results(calls: Sequence[Call]) -> str:
    """One user message for the calls that have no tool message of their own."""
    return "\n\n".join(f"Result of {call.name}:\n{call.output}" if call.name else call.output for call in calls)
