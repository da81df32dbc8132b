"""Reasoning that comes between tags in the text, from a server with no reasoning parser."""

INLINE_TAGS = {
    "content": ("<think>\n", "\n</think>\n\n"),
    "content:mistral": ("[THINK]", "[/THINK]"),
    "content:gemma": ("<|channel>thought\n", "\n<channel|>"),
}
"""By a reply's `reasoning_field`: what stands before and after the reasoning."""


def split_thinking(text: str) -> tuple[str, str, str]:
    """The reasoning, the answer and the `reasoning_field`."""
    for field, tags in INLINE_TAGS.items():
        opening, closing = map(str.strip, tags)
        thought, closed, answer = text.partition(closing)
        opened = thought.lstrip().startswith(opening)
        # Many templates put the opening tag in the prompt, so only the closing one comes, on a line of its own.
        if opened or (closed and opening not in thought and answer[:1] in ("", "\n")):
            reasoning = thought.lstrip().removeprefix(opening).strip()
            return reasoning, answer.lstrip("\n"), field if reasoning else ""
    return "", text, ""


def join_thinking(reasoning: str, answer: str, field: str) -> str:
    """In the model's own tags, which its template knows to drop and which it won't be taught to get wrong."""
    opening, closing = INLINE_TAGS[field]
    return f"{opening}{reasoning}{closing}{answer}"
