"""Mutates real programs, and holds the compiler to its promise: any text gives a valid module or diagnostics."""

import re
from functools import cache
from random import Random

import wasmtime
from conformance.casefile import CASE_FILES, read_cases

from playproof.arcade.machine import wasm_bytes
from playproof.scsharp import CompileError, Source, compile_program
from playproof.tasks import APP_FILE, builtin_names, load_task, reference

# Each piece keeps the blanks after it. Strings are split too, so that holes and escapes get mutated.
PIECE = re.compile(r"(?:\d[\w.]*|\w+|[-+*/%&|^<>=!?.]{1,3}|.)\s*", re.S)
FAMILIES = [
    family.split()
    for family in (
        "int long uint ulong byte sbyte short float double bool char string var void int? int[] int[,] List<int> "
        "(int,int) Func<int> Action T IEnumerable<int> Dictionary<int,string> object",
        "+ - * / % & | ^ << >> >>> && || ?? == != < > <= >= is .. and or",
        "= += -= *= /= %= <<= >>= &= |= ^= ??= =>",
        "++ -- ! ~ . ?. ? : , ;",
        "0 1 -1 2147483647 2147483648 1L 1u 1UL 0.5 1f 1e999 'a' \"\" null default true false this _ [] new() (1,2) ^1",
        "public private static const readonly ref out in params override new record class struct enum event delegate",
        "if else while do for foreach switch case default when break continue return throw with not nameof operator",
        '( ) [ ] { } < > " \' $" @" \\ /* // # \0 \ufeff é 😀',
    )
]
FAMILY_OF = {word: family for family in reversed(FAMILIES) for word in family}
GAME_SHARE = 0.04


@cache
def originals() -> tuple[list[str], list[str]]:
    """Console programs, the valid ones several times over, and games."""
    cases = [case for path in CASE_FILES for case in read_cases(path)]
    tasks = [task for task in map(load_task, builtin_names()) if task.workspace == "app"]
    return (
        [case.source for case in cases for _ in range(1 if case.csharp and case.csharp.kind == "rejected" else 4)],
        [reference(task)[APP_FILE] for task in tasks],
    )


def mutate(pieces: list[str], donor: list[str], random: Random) -> None:
    at = random.randrange(len(pieces))
    word, start = pieces[at].strip(), random.randrange(len(donor))
    end = at + random.randint(1, 6)
    match random.randrange(16):
        case 0:
            del pieces[at : random.choice([at + 1, end])]
        case 1:
            pieces[at:at] = pieces[at:end] * random.choice([1, 1, 1, 2, 500])
        case 2:
            pieces[at:end] = donor[start : start + random.randint(1, 12)]
        case 3:
            pieces.insert(at, random.choice(random.choice(FAMILIES)) + " ")
        case 4:
            # Statements move, which keeps the syntax and upsets scopes and flow.
            ends = [i + 1 for i, piece in enumerate(pieces) if piece.strip() in (";", "{", "}")] or [0]
            first = random.randrange(len(ends))
            statement = pieces[ends[first - 1] : ends[first]]
            target = random.choice(ends)
            pieces[target:target] = statement
        case _:
            # So does putting like for like, which gets a mutant past the parser, to the checker and the emitter.
            names = [piece.strip() for piece in pieces if piece.strip().isidentifier()]
            names = [name for name in names if name not in FAMILY_OF] or ["x"]
            while word not in names and not word[:1].isdigit() and word not in FAMILY_OF and at:
                at -= 1
                word = pieces[at].strip()
            literals = FAMILY_OF["0"]
            alike = FAMILY_OF.get(word) or random.choice([names, names, literals] if word in names else [literals])
            pieces[at] = random.choice(alike) + " "


def mutant(seed: int) -> str:
    random = Random(seed)
    programs, games = originals()
    pieces = PIECE.findall(random.choice(games if random.random() < GAME_SHARE else programs))
    donor = PIECE.findall(random.choice(programs))
    for _ in range(random.choice([1, 1, 1, 1, 2, 3])):
        if pieces:
            mutate(pieces, donor, random)
    return "".join(pieces)


def compiles(text: str, draft: bool) -> bool:
    """Whether the text is a program. Anything raised is a fault of the compiler."""
    source = Source("fuzz.scs", text)
    calls = ["AppInit", "AppFrame"] if "AppFrame" in text else ["Main"]
    try:
        program = compile_program(source, calls=calls, tests=True, draft=draft)
    except CompileError as error:
        assert error.diagnostics, "an error with nothing to say"
        assert {found.file for found in error.diagnostics} == {source.name}, f"an error in the library: {error}"
        assert str(error).encode()
        return False
    wasmtime.Module.validate(wasmtime.Engine(), wasm_bytes(program))
    return True
