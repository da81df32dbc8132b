"""Why no sandbox works on this system, and the cure."""

import platform
import shutil
from pathlib import Path

from playproof.errors import PlayproofError

_INSTALL = "apt install bubblewrap, dnf install bubblewrap, or conda-forge's bubblewrap"


class SandboxError(PlayproofError):
    """The sandbox can't start, or broke. It is never the model's score."""


def refusal(cause: str, cure: str) -> SandboxError:
    return SandboxError(
        f"A shell task runs the model's code only in a sandbox, and {cause}. {cure}. The SC# tasks need no sandbox."
    )


def find_bubblewrap() -> str:
    system = platform.system()
    if system == "Windows":
        raise refusal("Windows has none", "Run Playproof inside WSL2 (wsl --install) with bubblewrap installed")
    if system != "Linux":
        raise refusal(
            f"{'macOS' if system == 'Darwin' else system} has none",
            "Run Playproof in a Linux VM with bubblewrap, and point --url at the model server on this machine"
            " (in Lima, http://host.lima.internal:PORT)",
        )
    program = shutil.which("bwrap")
    if program is None:
        raise refusal("bwrap is not on PATH", f"Install bubblewrap 0.8 or newer ({_INSTALL})")
    return str(Path(program).resolve())


def explain_failure(complaint: str, root: Path = Path("/")) -> SandboxError:
    """The error for a bubblewrap that printed `complaint` and did not start. `root` holds the system's /proc."""
    lines = complaint.strip().splitlines()
    cause = f"it did not start ({lines[-1].strip() if lines else 'bubblewrap printed nothing'})"
    return refusal(cause, _cure(complaint, root))


def _cure(complaint: str, root: Path) -> str:
    def setting(name: str) -> str:
        path = root / "proc/sys" / name
        return path.read_text().strip() if path.exists() else ""

    if "Unknown option" in complaint:
        return f"This bubblewrap is too old: install 0.8 or newer ({_INSTALL})"
    if "bwrap:" not in complaint or "execvp" in complaint:
        return "It needs bash, and a Python that is installed in one folder and that every user may read"
    if "Microsoft" in setting("kernel/osrelease"):  # WSL2 spells it in lower case.
        return "WSL1 has no namespaces: convert it with `wsl --set-version DISTRIBUTION 2`"
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return "This container forbids nested namespaces: run Playproof on the host, or in a --privileged container"
    if setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "Ubuntu restricts user namespaces: give bwrap the AppArmor profile in docs/sandbox.md, or run"
            " `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
        )
    if setting("kernel/unprivileged_userns_clone") == "0":
        return "Allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`"
    if setting("user/max_user_namespaces") == "0":
        return "Allow user namespaces with `sudo sysctl user.max_user_namespaces=15000`"
    return "It needs Linux 5.14 or newer with user namespaces (docs/sandbox.md)"
