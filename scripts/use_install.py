"""For check-install.sh: the base install that runs this has every file, plays a trial, and names its missing extras."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import playproof
from playproof.demo.script import call, in_order
from playproof.demo.server import ScriptedServer

SOURCE = Path(__file__).resolve().parents[1] / "src" / "playproof"
INSTALLED = Path(playproof.__file__).parent


def contents(package: Path) -> dict[Path, bytes]:
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package): path.read_bytes() for path in files}


def main(folder: Path) -> None:
    def command(*arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        program = Path(sys.executable).with_name("playproof")
        done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == status, f"playproof {' '.join(arguments)}: {done.stderr}"
        return done

    assert INSTALLED.is_relative_to(sys.prefix), INSTALLED
    differing = {path for path, _ in contents(SOURCE).items() ^ contents(INSTALLED).items()}
    assert not differing, f"The install differs from the source in {differing}"

    game = command("task", "show", "catch", "--reference").stdout
    (folder / "model.gguf").write_bytes(b"GGUF")
    with ScriptedServer(in_order(call("CreateFile", content=game), call("SubmitApp"))) as server:
        command("run", "--url", server.url, "--task", "catch", "--trials", "1")
        for extra, arguments in {
            "local": ["run", "--model", "model.gguf"],
            "cluster": ["run", "--url", server.url, "--cluster", server.url],
            "mcp": ["mcp", "catch"],
        }.items():
            said = command(*arguments, status=2).stderr.splitlines()[-1]
            assert "pip install" in said and f".[{extra}]" in said, said
    (trial,) = json.loads(command("report", "playproof-run", "--format", "json").stdout)["trials"]
    assert (trial["end"], trial["score"]) == ("submitted", 1), trial


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
