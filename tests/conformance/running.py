"""What SC# makes of a program, in the terms in which Roslyn's verdicts are recorded."""

from conformance.casefile import Verdict

from playproof.arcade.console import CONSOLE_STEPS, run_once
from playproof.scsharp import CompileError, Source


def scsharp_verdict(source: str, *, draft: bool = False) -> Verdict:
    try:
        run = run_once(Source("case.scs", source), CONSOLE_STEPS, draft)
    except CompileError as error:
        # Without the quoted source, which holds the very words that a case looks for.
        wording = "\n".join(f"{found.headline} ({found.hint})" for found in error.diagnostics)
        return Verdict("rejected", line=error.diagnostics[0].line, detail=wording)
    if run.failure:
        return Verdict("throws", run.output, run.failure.line or 0, str(run.failure))
    return Verdict("prints", run.output)


def draft_agrees(source: str, verdict: Verdict) -> bool:
    """A draft can't say where it fails."""
    draft = scsharp_verdict(source, draft=True)
    return draft.kind == verdict.kind and (draft.kind == "throws" or draft == verdict)
