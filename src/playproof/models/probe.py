"""The small job that the doctor gives a model: one tool call that carries indented text."""

from playproof.models.settings import Tool

SYSTEM = "You are a coding agent. Act by calling the tools."
TOOL = Tool(
    "save_text",
    "Save a piece of text.",
    {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
)
TEXT = "    if ready:\n        start()"
REQUEST = (
    f"Call save_text with exactly these two lines. The first begins with four spaces, the second with eight.\n\n"
    f"```\n{TEXT}\n```"
)
RESULT = "Saved. Now answer with the one word: done."

PLAIN_SYSTEM = "You are a coding agent. Answer briefly."
PLAIN_REQUEST = "What is 17 times 23?"
PLAIN_FOLLOW_UP = "Now answer with the one word: done."
PUZZLE = "How many whole numbers below 1000 are divisible by 7 and have digits that add up to 12?"
