"""What the Tab key offers where click can't tell from an option's type."""

import click
from click.shell_completion import CompletionItem


def complete_path(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def complete_mode(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [mode for mode in ("instruct", "thinking") if mode.startswith(typed)]


def complete_task(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from playproof.tasks import builtin_names

    names = [CompletionItem(name) for name in builtin_names() if name.startswith(typed)]
    return names or complete_path(context, parameter, typed)
