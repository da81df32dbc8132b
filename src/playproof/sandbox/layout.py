"""What a sandbox sees, as a bubblewrap command line."""

import functools
import marshal
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from playproof.sandbox.refusal import find_bubblewrap
from playproof.sandbox.syscalls import seccomp_filter

WORKSPACE = "/workspace"
SCRATCH = (WORKSPACE, "/tmp", "/dev/shm")
"""The only writable folders. Each is a file system in memory, so nothing in a sandbox touches the host's disk."""
SCRATCH_BYTES = 64 * 2**20

ENVIRONMENT = {
    "PATH": "/run/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "PYTHONDONTWRITEBYTECODE": "1",
    # The order of a set must not make the same program pass on one day and fail on the next.
    "PYTHONHASHSEED": "0",
}

_SYSTEM = ("bin", "lib", "lib64", "usr/bin", "usr/lib", "usr/lib64", "usr/libexec", "usr/share")
_SYSTEM_SETTINGS = ("etc/alternatives", "etc/ld.so.cache")
_USER = "1000"
_FILES = {
    "/etc/passwd": f"agent:x:{_USER}:{_USER}::/tmp:/bin/bash\n",
    "/etc/group": f"agent:x:{_USER}:\n",
    "/etc/hosts": "127.0.0.1 localhost\n",
}
_NOBODY = 65534
_CHANGE_USER = "import os,sys; os.setgroups([]); os.setgid({0}); os.setuid({0}); os.execv(sys.argv[1], sys.argv[1:])"
_START_SUPERVISOR = """import marshal, sys, types
for name, code in marshal.load(open({0}, "rb", closefd=False)):
    module = sys.modules[name] = types.ModuleType(name)
    exec(code, vars(module))
module.main()"""


def command_line(mounts: Sequence[Path], share: Callable[[bytes], int]) -> list[str]:
    """The command that starts the supervisor as process 1 of a new sandbox.

    `mounts` are shown read-only at their own paths. `share` gives a descriptor that bubblewrap will inherit.
    """
    bwrap = find_bubblewrap()
    python = Path(sys.executable).resolve()
    if sys.prefix != sys.base_prefix and python.is_relative_to(Path(sys.prefix).resolve()):
        python = Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}").resolve()  # A copy in a venv.
    system = [path for name in _SYSTEM + _SYSTEM_SETTINGS if (path := Path("/", name)).exists()]
    links = [path for path in system if path.is_symlink()]
    libraries = [Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)]
    wanted = {path.resolve() for path in [*system, python, *libraries, *mounts] if path.exists()}
    shown = sorted(path for path in wanted if not wanted.intersection(path.parents))

    line = [bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--uid", _USER, "--gid", _USER]
    line += ["--as-pid-1", "--new-session", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "sandbox"]
    line += ["--seccomp", str(share(seccomp_filter())), "--proc", "/proc", "--dev", "/dev"]
    for folder in SCRATCH:
        line += ["--size", str(SCRATCH_BYTES), "--tmpfs", folder]
    for path in shown:
        line += ["--ro-bind", str(path), str(path)]
    for path in links:
        line += ["--symlink", str(path.resolve()), str(path)]
    for path in _hidden(shown, libraries, needed=[python, *(mount.resolve() for mount in mounts)]):
        line += ["--tmpfs", str(path), "--remount-ro", str(path)]
    for name, text in _FILES.items():
        line += ["--ro-bind-data", str(share(text.encode())), name]
    line += ["--symlink", str(python), "/run/bin/python3", "--symlink", str(python), "/run/bin/python"]
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE, str(python)]
    line += ["-I", "-S", "-X", "utf8", "-c", _START_SUPERVISOR.format(share(_supervisor_code())), *SCRATCH]
    if os.geteuid() != 0:
        return line
    # The kernel doesn't limit root's processes, so root starts the same sandbox as the user nobody.
    return as_user(_NOBODY, line, [*shown, Path(bwrap), Path(bwrap).parents[1] / "lib"], python)


def as_user(user: int, line: list[str], needed: Sequence[Path], python: Path) -> list[str]:
    """The command with which root runs `line` as `user`, who can reach the paths `needed` even under /root."""
    outer = [find_bubblewrap(), "--die-with-parent", "--dev-bind", "/", "/"]
    covered: set[Path] = set()
    for path in sorted(filter(Path.exists, needed)):
        closed = next((folder for folder in reversed(path.parents) if not folder.stat().st_mode & stat.S_IXOTH), None)
        if closed:
            outer += [] if closed in covered else ["--tmpfs", str(closed)]
            covered.add(closed)
            outer += ["--perms", "755", "--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    outer += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [*outer, str(python), "-I", "-S", "-c", _CHANGE_USER.format(user), *line]


@functools.cache
def _supervisor_code() -> bytes:
    """The modules of `inside`, each after those that it imports."""
    paths = [Path(__file__).with_name("inside") / f"{name}.py" for name in ("command", "files", "supervisor")]
    return marshal.dumps(
        [(f"{__package__}.inside.{path.stem}", compile(path.read_bytes(), path.name, "exec")) for path in paths]
    )


def _hidden(shown: Sequence[Path], libraries: Sequence[Path], needed: Sequence[Path]) -> Iterator[Path]:
    """The folders to cover up: Playproof with its hidden cases, and every package outside the standard library."""
    package = Path(__file__).resolve().parents[1]
    folders = {package}
    if package.parent.name == "src":
        folders.add(package.parents[1])
    if sys.prefix != sys.base_prefix:
        folders.add(Path(sys.prefix).resolve())
    for library in {*libraries, Path("/usr/lib"), Path("/usr/lib64")}:
        folders.update(path.resolve() for path in library.glob("python3*/*-packages"))
    essential = [*needed, *shown, Path(os.__file__).resolve()]
    folders = {
        folder
        for folder in folders
        if any(folder.is_relative_to(path) for path in shown)
        and (folder == package or not any(path.is_relative_to(folder) for path in essential))
    }
    return (folder for folder in sorted(folders) if not folders.intersection(folder.parents))
