"""Variants of a task: the values that a number picks, and the templates that they fill."""

import functools
import hashlib
import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING

from playproof.errors import UsageError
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


def fill(text: str, values: Mapping[str, Value], origin: str) -> str:
    """Renders a Jinja template. Its usual braces would clash with SC#'s, so it has other delimiters."""
    import jinja2

    try:
        return _template(text).render(values)
    except jinja2.TemplateSyntaxError as error:
        raise UsageError(f"{origin}:{error.lineno}: {error.message} Mend the template.") from None
    except (jinja2.TemplateError, ArithmeticError, TypeError) as error:
        raise UsageError(f"{origin}: {error}. Mend the template, which can use: {', '.join(values)}.") from None


@functools.lru_cache(maxsize=64)
def _template(text: str) -> "jinja2.Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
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
    return environment.from_string(text)
