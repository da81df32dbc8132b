"""Whose fault an error is. The message decides, and the status only where the message says nothing known."""

import re
from typing import Any

from playproof.models.cures import cure_for
from playproof.models.lookup import dig, first
from playproof.models.phrases import ANY_KIND, ROLE_ORDER, TOKEN_CAP, WINDOW_SIZE
from playproof.models.transport import parse_json
from playproof.records.chat import Blame, Failure

LONGEST_MESSAGE = 400
_SEARCHED = 2000

_BY_STATUS = {401: "auth", 403: "auth", 402: "credit", 404: "not_found", 405: "not_found"}
_BY_STATUS |= dict.fromkeys((408, 409, 425, 429, 502, 503, 504, 520, 522, 524, 529), "unavailable")
_BLAME: dict[str, Blame] = {"unparsed": "model", "outage": "server", "unavailable": "server", "stall": "server"}


def failure(kind: str, message: str, runtime: str, status: int | None = None, context: int | None = None) -> Failure:
    return Failure(kind, _BLAME.get(kind, "setup"), message, cure_for(kind, runtime), status, context)


def error_text(body: Any) -> str:
    """The message in an error of any server's shape, followed by its type and code."""
    if isinstance(body, str):
        parsed = parse_json(body.removeprefix("data:"))
        if not isinstance(parsed, dict | list):
            return re.sub(r"<[^<>]*>", " ", body) if body.lstrip().startswith("<") else body
        body = parsed
    if isinstance(body, list):
        return "; ".join(map(error_text, body[:5]))
    if not isinstance(body, dict):
        return str(body)
    inner = body.get("error") or body.get("detail")
    if isinstance(inner, dict | list):
        return error_text(inner)
    message = first(body, str, "message", "error", "detail", "msg")
    # OpenRouter's own message says only that the provider failed.
    relayed = dig(body, "metadata.raw", str)
    labels = [str(body[key]) for key in ("type", "code", "loc") if isinstance(body.get(key), str | list)]
    if message is None:
        return str(body)
    return " ".join([message, *([error_text(relayed)] if relayed else []), *(f"[{label}]" for label in labels)])


def error_status(body: Any) -> int | None:
    """The status that an error inside a 200 stands for."""
    code = first(body, int, "error.code", "error.status", "code")
    return code if code and 400 <= code < 600 else None


def classify(text: str, status: int | None, runtime: str, *, answering: bool = False) -> Failure:
    """Name an error. `answering` says that the model's output had begun, so the request itself was accepted."""
    text = "".join(c for c in " ".join(text[:_SEARCHED].split()) if c.isprintable())
    match = re.search(ANY_KIND, text, re.I)
    kind = match.lastgroup if match else None
    refused = status is not None and status < 500 and not answering
    if kind == "history" and (answering or "tool_use_failed" in text):
        kind = "unparsed"
    elif kind == "garbled":
        kind = None if refused else "unparsed"
    elif kind == "context_overflow" and status == 429:
        kind = "unavailable"
    elif kind == "template" and answering:
        kind = "outage"
    if kind is None:
        kind = _BY_STATUS.get(status or 0) or ("refused" if refused else "outage")
        kind = "not_found" if status and 300 <= status < 400 else kind
    size = re.search(WINDOW_SIZE, text, re.I) if kind == "context_overflow" else None
    context = int((size[1] or size[2]).replace(",", "")) if size else None
    shown = text if len(text) <= LONGEST_MESSAGE else f"{text[:LONGEST_MESSAGE]}..."
    said = f"The server answered {status}" if status else "The server reported"
    message = f"{said}: {shown.rstrip('.')}." if shown else f"{said} and gave no reason."
    return failure(kind, message, runtime, status, context)


def blames_role_order(refusal: Failure) -> bool:
    return refusal.kind == "template" and bool(re.search(ROLE_ORDER, refusal.message, re.I))


def blames_token_cap(refusal: Failure) -> bool:
    """Whether the request might pass without its cap on the answer."""
    return refusal.kind in ("context_overflow", "refused") and bool(re.search(TOKEN_CAP, refusal.message, re.I))
