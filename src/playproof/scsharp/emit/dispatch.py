"""Calls a delegate through one function for each signature, which jumps to the lambda that the closure names.

A table of functions would do too, but wasmtime compiles an extra entry point for everything that is in one.
"""

from playproof.scsharp.emit.layout import SECOND_WORD, Slots, types_of
from playproof.scsharp.emit.roots import Body

Signature = tuple[str, str, int]


def signature_of(takes: Slots, gives: Slots) -> Signature:
    """The parameters, the results, and the index of the closure, which follows the parameters."""
    return types_of(takes, "param"), types_of(gives, "result"), len(takes)


def dispatcher(signature: Signature, lambdas: list[str]) -> Body:
    takes, gives, closure = signature
    arguments = " ".join(f"local.get {index}" for index in range(closure + 2))
    choice = f"local.get {closure} {SECOND_WORD} br_table {' '.join(map(str, range(len(lambdas))))}"
    calls = "".join(f"\nend {arguments} return_call {name}" for name in lambdas)
    text = f"{'block ' * len(lambdas)}{choice}{calls}" if lambdas else "unreachable"
    return Body(f"{takes} (param i32 i32) {gives}", text, [], [(0, name) for name in lambdas], [])
