"""Run SC# console programs as real C#, many to an assembly. This is the oracle for SC#'s tests.

    micromamba create -y -p DIR -c conda-forge dotnet-sdk=10.0.401
    DOTNET_ROOT=DIR/lib/dotnet python scripts/roslyn.py program.scs

Each program is wrapped in a class, with its top level made static and its lines kept. Nothing is downloaded.
The programs run unconfined, so give it only programs that you trust.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from conformance.casefile import Verdict

USINGS = [
    "System",
    "System.Collections.Generic",
    "System.Globalization",
    "System.Linq",
    "System.Numerics",
    "System.Text",
]
REFERENCES = ["System.Runtime", "System.Console", "System.Collections", "System.Linq", "System.Memory"]
REFERENCES += ["System.Diagnostics.StackTrace", "System.Text.Json", "System.Threading.Thread"]
REFERENCES += ["System.Numerics.Vectors", "System.Text.RegularExpressions"]
ENVIRONMENT = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_EnableDiagnostics": "0",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # strings order by code unit, and numbers print one way
}
RUNNER = """
using System; using System.IO; using System.Linq;
static class Runner {
    static void Main(string[] numbers) {
        var stdout = Console.Out;
        foreach (string number in numbers) {
            var output = new StringWriter { NewLine = "\\n" };
            Console.SetOut(output);
            string thrown = "";
            int line = 0;
            try { Type.GetType($"Program{number}.Wrapper").GetMethod("RunWrapped").Invoke(null, null); }
            catch (Exception error) {
                error = error.GetBaseException();
                thrown = error.GetType().Name;
                var frames = new System.Diagnostics.StackTrace(error, true).GetFrames();
                line = frames.Select(frame => frame.GetFileLineNumber()).FirstOrDefault(found => found > 0);
            }
            object[] row = { output.ToString(), thrown, line };
            stdout.WriteLine(System.Text.Json.JsonSerializer.Serialize(row));
        }
    }
}
"""
TOKEN = re.compile(
    r"""(?P<blank>\s+|//[^\n]*|/\*.*?\*/|(?<![^\n])#[^\n]*)|\$*"{3}.*?"{3}|(?P<interpolated>\$@?"|@\$")"""
    r"""|@"(?:[^"]|"")*"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\w+|.""",
    re.S,
)
NEEDS_NO_STATIC = {
    "static",
    "const",
    "class",
    "struct",
    "enum",
    "record",
    "interface",
    "delegate",
    "abstract",
    "sealed",
}
MODIFIERS = {"public", "private", "internal", "readonly"}


def next_token(source: str, start: int) -> tuple[str, int]:
    """The token's text, empty for blanks and comments, and its end. An interpolated string is one token."""
    match = TOKEN.match(source, start)
    assert match
    if not match["interpolated"]:
        return ("" if match["blank"] else match[0]), match.end()
    verbatim, end = "@" in match[0], match.end()
    while end < len(source):
        pair = source[end : end + 2]
        if pair == "{{" or (pair == '""' if verbatim else pair[0] == "\\"):
            end += 2
        elif pair[0] == '"':
            return source[start : end + 1], end + 1
        else:
            depth, end = int(pair[0] == "{"), end + 1
            while depth and end < len(source):
                text, end = next_token(source, end)
                depth += (text == "{") - (text == "}")
    return source[start:], len(source)


def declarations(source: str) -> Iterator[tuple[str, str]]:
    """Each top-level declaration, cut in two where its access modifiers end."""
    start = position = depth = 0
    cut, has_initialiser = None, False
    while position < len(source):
        text, end = next_token(source, position)
        if cut is None and text and text not in MODIFIERS:
            cut = position
        depth += (text in ("{", "(", "[")) - (text in ("}", ")", "]"))
        has_initialiser |= depth == 0 and text == "="
        if depth == 0 and (text == ";" or (text == "}" and not has_initialiser)):
            yield source[start:cut], source[cut:end]
            start, cut, has_initialiser = end, None, False
        position = end
    yield (source[start:], "") if cut is None else (source[start:cut], source[cut:])


def as_member(declaration: str) -> str:
    """What stands at the top level in SC# is static in a class."""
    word = next_token(declaration, 0)[0] if declaration else "const"
    return declaration if word in NEEDS_NO_STATIC or word in ";[" else f"static {declaration}"


def as_csharp(source: str, number: int) -> str:
    body, usings = [], "".join(f"using {name}; " for name in USINGS)
    for front, rest in declarations(source):
        word = next_token(rest, 0)[0] if rest else "const"
        if word == "using":
            body.append(front)
            usings += rest
        elif rest.startswith("static class") and "(this " in rest:
            body.append(f"}} {front}{rest} partial class Wrapper {{")  # C# has no nested extension methods
        else:
            body.append(front + as_member(rest))
    # The static constructor makes the globals initialise before Main, and not at their first use.
    opening = "partial class Wrapper { static Wrapper() { } public static void RunWrapped() { Main(); }"
    return f"{usings}namespace Program{number}; {opening}\n#line 1\n{''.join(body)}\n}}\n"


def newest(root: Path, pattern: str) -> Path:
    found = sorted(root.glob(pattern), key=lambda path: [int(digits) for digits in re.findall(r"\d+", str(path))])
    if not found:
        sys.exit(f"no {pattern} under '{root}': set DOTNET_ROOT to the folder that holds `dotnet` and sdk/")
    return found[-1]


def judge(sources: Sequence[str], run: bool = True) -> list[Verdict]:
    """What C# makes of each program: its first compile error or, if run, its output and any exception."""
    root = Path(os.environ.get("DOTNET_ROOT", ""))
    references = newest(root, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")
    framework = {"name": "Microsoft.NETCore.App", "version": newest(root, "shared/Microsoft.NETCore.App/*").name}
    compile_command = [str(newest(root, "sdk/*/Roslyn/bincore/csc.dll")), "-nologo", "-noconfig", "-warn:0"]
    compile_command += ["-debug:embedded", "-main:Runner", "-out:batch.dll", "runner.cs"]
    compile_command += [f"-r:{references / name}.dll" for name in REFERENCES]
    verdicts: dict[int, Verdict] = {}
    with tempfile.TemporaryDirectory() as folder:

        def dotnet(*arguments: str) -> subprocess.CompletedProcess[str]:
            command, environment = [str(root / "dotnet"), *arguments], os.environ | ENVIRONMENT
            return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")

        Path(folder, "runner.cs").write_text(RUNNER)
        Path(folder, "batch.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
        for number, source in enumerate(sources):
            Path(folder, f"{number}.cs").write_text(as_csharp(source, number), encoding="utf-8")

        # Errors of syntax hide those in declarations, which hide those in bodies: so compile until none is left.
        while True:
            accepted = [number for number in range(len(sources)) if number not in verdicts]
            built = dotnet(*compile_command, *(f"{number}.cs" for number in accepted))
            errors = re.findall(r"(\d+)\.cs\((\d+),\d+\): error (CS\d+: .*)", built.stdout)
            if not errors:
                break
            for name, line, message in sorted(errors, key=lambda error: int(error[1])):
                message = re.sub(r"(Program\d+\.)?Wrapper\.", "", message)
                verdicts.setdefault(int(name), Verdict("rejected", line=int(line), detail=message))
        if not run and not built.returncode:
            return [verdicts.get(number, Verdict("prints")) for number in range(len(sources))]
        ran = built if built.returncode else dotnet("batch.dll", *map(str, accepted))
        if ran.returncode:
            sys.exit(f"dotnet failed:\n{ran.stdout[-2000:]}{ran.stderr[:2000]}")
    for number, row in zip(accepted, ran.stdout.splitlines(), strict=True):
        output, thrown, line = json.loads(row)
        verdicts[number] = Verdict("throws" if thrown else "prints", output, line, thrown)
    return [verdicts[number] for number in range(len(sources))]


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]] or sys.exit(__doc__)
    for path, verdict in zip(paths, judge([path.read_text(encoding="utf-8-sig") for path in paths]), strict=True):
        print(f"=== {path}\n{verdict}", end="")
