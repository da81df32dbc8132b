"""Reading, writing and keeping the sandbox's files, whatever a command has made of them."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path


def read(path: str, most: int, errors: str) -> str:
    return read_bytes(path, most).decode(errors=errors)


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    data = text.encode()
    # The room is taken first, so that on a full disk the file stays as it was.
    with open(open_regular(path, os.O_WRONLY | os.O_CREAT), "wb") as file:
        if data:
            os.posix_fallocate(file.fileno(), 0, len(data))
        file.write(data)
        file.truncate()


def snapshot(most_files: int, most_bytes: int) -> dict[str, str]:
    files: dict[str, str] = {}
    # Source comes first, then the smallest files, so that no log or dump can crowd out the program.
    found = sorted(files_under(".", 16), key=lambda file: (not file[0].endswith(".py"), file[0].count("/"), file[1]))
    for path, size in found:
        if size <= most_bytes and len(files) < most_files:
            with contextlib.suppress(OSError, UnicodeError):
                files[path.encode().decode()] = read_bytes(path, most_bytes).decode()
                most_bytes -= size
    return dict(sorted(files.items()))


def restore(scratch: list[str], files: dict[str, str]) -> None:
    for folder in scratch:
        Path(folder).chmod(0o755)
        empty(Path(folder), Path(folder).stat().st_dev)
    for path, text in files.items():
        write(path, text)
        if text.startswith("#!"):
            Path(path).chmod(0o755)


def open_regular(path: str, flags: int) -> int:
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o644)  # A named pipe must not hold up the supervisor.
    mode = os.fstat(descriptor).st_mode
    if not stat.S_ISREG(mode):
        os.close(descriptor)
        raise OSError(0, "Is a directory" if stat.S_ISDIR(mode) else "Not a regular file")
    return descriptor


def read_bytes(path: str, most: int) -> bytes:
    with open(path, "rb", opener=open_regular) as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise OSError(0, f"Larger than {most:,} bytes")
    return data


def files_under(folder: str, depth: int) -> Iterator[tuple[str, int]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        with contextlib.suppress(OSError):  # A link may lead in a circle, or through a closed folder.
            if entry.is_file():
                yield entry.path.removeprefix("./"), entry.stat().st_size
            elif depth and entry.is_dir(follow_symlinks=False) and entry.name not in (".git", "__pycache__"):
                yield from files_under(entry.path, depth - 1)


def empty(folder: Path, device: int) -> bool:
    """Remove what `folder` holds, but for read-only mounts and the way to them. Says whether that was all."""
    emptied = True
    for entry in list(folder.iterdir()):
        if (status := entry.lstat()).st_dev != device:
            emptied = False
        elif not stat.S_ISDIR(status.st_mode):
            entry.unlink()
        else:
            entry.chmod(0o755)
            if empty(entry, device):
                entry.rmdir()
            else:
                emptied = False
    return emptied
