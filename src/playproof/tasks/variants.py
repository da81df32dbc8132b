"""Variants of a task: the values that a number picks, and the templates that they fill."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from playproof.errors import UsageError
from playproof.tasks.files import read_text
from playproof.tasks.manifest import Manifest, Value

if TYPE_CHECKING:
    import jinja2


def choose(manifest: Manifest, variant: int) -> dict[str, Value]:
    """Variant 0 takes every first value. Any other changes every parameter and at least one switch."""
    if variant == 0:
        return {name: values[0] for name, values in (manifest.parameters | manifest.switches).items()}
    parameters = {name: _pick(values[1:], variant, name) for name, values in manifest.parameters.items()}
    for attempt in itertools.count():
        switches = {name: _pick(values, variant, f"{name} {attempt}") for name, values in manifest.switches.items()}
        if not switches or any(switches[name] != values[0] for name, values in manifest.switches.items()):
            break
    return parameters | switches


def _pick(values: tuple[Value, ...], variant: int, label: str) -> Value:
    # A hash, because the sequences of `random` may change with Python's version.
    digest = hashlib.sha256(f"{variant} {label}".encode()).digest()
    return values[int.from_bytes(digest[:8]) % len(values)]


def fill(path: Path, root: Path, values: Mapping[str, Value]) -> str:
    """Renders a Jinja template, which may include others from the task's folder, `root`."""
    import jinja2

    try:
        return _environment(root.resolve()).get_template(path.relative_to(root).as_posix()).render(values)
    except jinja2.TemplateSyntaxError as error:
        raise UsageError(f"{root / str(error.name)}:{error.lineno}: {error.message}. Mend the template.") from None
    except (jinja2.TemplateError, ArithmeticError, TypeError, RecursionError) as error:
        raise UsageError(f"{path}: {error}. Mend the template, which can use: {', '.join(values)}.") from None


@functools.lru_cache(maxsize=16)
def _environment(root: Path) -> "jinja2.Environment":
    from jinja2 import FunctionLoader, StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    def load(name: str) -> tuple[str, None, Callable[[], bool]]:
        path = (root / name).resolve()
        if not path.is_relative_to(root):
            raise UsageError(f"A template names '{name}', which is not in {root}. Put it there, or mend the path.")
        text = read_text(path)
        return text, None, lambda: read_text(path) == text

    # Jinja's usual braces would clash with SC#'s.
    return SandboxedEnvironment(
        loader=FunctionLoader(load),
        variable_start_string="<%=",
        variable_end_string="%>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<%#",
        comment_end_string="%>",
        line_statement_prefix="%%",
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        finalize=lambda value: str(value).lower() if isinstance(value, bool) else value,
    )
