"""What SC# makes of a program, in the terms in which Roslyn's verdicts are recorded."""

from conformance.casefile import Verdict
from playproof.arcade.console import run_console
from playproof.scsharp import CompileError, Source


def scsharp_verdict(source: str) -> Verdict:
    try:
        run = run_console(Source("case.scs", source))
    except CompileError as error:
        return Verdict("rejected", line=min(found.line for found in error.diagnostics), detail=str(error))
    if run.failure:
        return Verdict("throws", run.output, run.failure.line or 0, str(run.failure))
    return Verdict("prints", run.output)
