"""The template of pi (npm: @earendil-works/pi-coding-agent), made for the copy that is on PATH."""

import json
import shutil
from pathlib import Path

from playproof.agent.outside.template import AgentTemplate
from playproof.errors import UsageError
from playproof.records import Rejection
from playproof.sandbox import Limits, Sandbox

_INSTALL = "Install Node.js 22.19 or newer, then `npm install -g @earendil-works/pi-coding-agent`"

_MODELS = {
    "providers": {
        "playproof": {
            "baseUrl": "{url}",
            "api": "openai-completions",
            "apiKey": "none",
            "models": [{"id": "{model}", "contextWindow": 10_000_000}],
        }
    }
}
_SETTINGS = {
    # Outages and a full window are handled by the same rules as for every agent.
    "retry": {"enabled": False},
    "compaction": {"enabled": False},
    "httpIdleTimeoutMs": 0,
}
# In pi's exact words, because a file's text and a program's output are matched too.
_REJECTIONS: dict[Rejection, str] = {
    "broken_syntax": r'Invalid arguments for tool "',
    "wrong_arguments": r'Validation failed for tool "|Edit tool input is invalid|\S*oldText must not be empty'
    r"|Invalid timeout: (must be a finite|maximum is) ",
    "no_file": r"ENOENT: no such file or directory, |Could not edit file: .* Error code: ENOENT",
    "not_found": r"Could not find (the exact text|edits\[\d+\]) in ",
    "ambiguous": r"Found \d+ occurrences of (the text|edits\[\d+\]) in |edits\[\d+\] and edits\[\d+\] overlap",
    "already_applied": r"No changes made to .* produced identical content",
    "out_of_range": r"Offset \d+ is beyond end of file",
}
_FAILURE = (
    r"(\A|\n\n)Command (exited with code \d+|timed out after .*|terminated without an exit code)\Z"
    r"|\AE(ISDIR|NOTDIR|ROFS|ACCES|NOSPC): "
)
_FLAGS = "--offline --provider playproof --model {model} --no-session -ne -ns -np -nc --print -- {prompt}"


def find_pi() -> tuple[AgentTemplate, str]:
    """The template and the version, once pi has been seen to start in the sandbox."""
    found = shutil.which("pi")
    if found is None:
        raise UsageError(f"--agent pi needs pi on PATH. {_INSTALL}.")
    node_found = shutil.which("node", path=Path(found).parent) or shutil.which("node")
    if node_found is None:
        raise UsageError(f"pi needs node on PATH. {_INSTALL}.")
    script, node = Path(found).resolve(), Path(node_found).resolve()
    package = next((folder for folder in script.parents if (folder / "package.json").is_file()), None)
    if package is None or "node_modules" not in package.parts:
        raise UsageError(f"{found} is not the pi that npm installs. {_INSTALL}, and put that first on PATH.")
    # A global install keeps its dependencies inside the package, and a project's install beside it.
    modules = next(folder for folder in reversed(package.parents) if folder.name == "node_modules")
    mounts = [node, package if (package / "node_modules").is_dir() and modules.parent.name == "lib" else modules]
    if (node.parents[1] / "conda-meta").is_dir():
        mounts.append(node.parents[1] / "lib")

    # pi's system prompt names its own folder. Behind a link, that is the same text on every machine.
    link_and_run = ("bash", "-c", 'ln -sfn "$0" /tmp/.pi/package && exec "$@"', str(package))
    template = AgentTemplate(
        command=(*link_and_run, str(node), str(script), *_FLAGS.split()),
        env={"PI_TELEMETRY": "0", "PI_CODING_AGENT_DIR": "/tmp/.pi", "PI_PACKAGE_DIR": "/tmp/.pi/package"},
        files={".pi/models.json": json.dumps(_MODELS), ".pi/settings.json": json.dumps(_SETTINGS)},
        mounts=tuple(map(str, mounts)),
        rejections=_REJECTIONS,
        failure=_FAILURE,
    )
    with Sandbox(template.folders) as sandbox:
        outcome = sandbox.run([str(node), str(script), "--offline", "--version"], Limits(), env={"PI_TELEMETRY": "0"})
    if outcome.status:
        cause = next((line for line in outcome.stderr.splitlines() if "rror" in line), f"status {outcome.status}")
        raise UsageError(f"pi doesn't start in the sandbox ({cause.strip()[:200]}). {_INSTALL}.")
    return template, (outcome.stdout or outcome.stderr).strip()[:40]
