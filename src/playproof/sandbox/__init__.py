"""Confinement for a model's commands, file tools and programs. There is no unconfined fall-back."""

from playproof.sandbox.client import Limits, Outcome, Sandbox, check_sandbox
from playproof.sandbox.refusal import SandboxError

__all__ = ["Limits", "Outcome", "Sandbox", "SandboxError", "check_sandbox"]
