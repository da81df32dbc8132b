"""Seeded, well-typed programs in the common ground of SC# and C#.

Expressions mix every numeric type and have side effects, so promotion and order of evaluation show in the output.
Loops read arrays, lists and objects that calls, refs and lambdas replace, which is what an optimiser gets wrong.
"""

import hashlib
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

from conformance.casefile import Verdict

# For each of the first seeds: a digest of the program, and one of Roslyn's verdict on it.
RECORDED = Path(__file__).parent / "generated.txt"

SIGNED = {"sbyte": 8, "short": 16, "int": 32, "long": 64}
UNSIGNED = {"byte": 8, "ushort": 16, "char": 16, "uint": 32, "ulong": 64}
INTEGERS = [*SIGNED, *UNSIGNED]
REALS = ["float", "double"]
COMMON = [*INTEGERS, *REALS, *REALS, "int", "int", "int", "long"]
NUMBER_FORMATS = ["F0", "F1", "F3", "N0", "N2", "E2", "G4", "P1", "0", "00", "0.00", "#,##0.#", "0.0e+0", "+0;-0;z"]
INTEGER_FORMATS = ["D", "D5", "X", "x4", "B"]
PRELUDE = """\
class Box { public int Count; public double Weight; public int[] Cells = { 1, 2, 3, 4 }; public Box Other;
    long total; public long Total { get { trace++; return total; } set { total = value + trace; } } }
record struct Pair(int First, float Second);
long trace;
Box box = NewBox(1);
int[] cells = { 5, 6, 7, 8 };
int[,] grid = new int[2, 2];
List<int> items = new() { 1, 2, 3, 4 };
Dictionary<int, long> map = new();
HashSet<(int, bool)> marks = new();
Pair pair = new(1, 2);
int? maybe;
Func<int, int> rule = n => n + 1;
Box NewBox(int n) { var made = new Box { Count = n }; made.Other = new Box { Count = -n }; return made; }
int Replace<T>(ref T place, T value, int result) { place = value; return result; }
int Add(ref int a, ref int b) { a += 3; b ^= a; return a + b; }
int Note(int n) { trace = trace * 31 + n; return n; }
"""
SUMMARY = """\
Console.WriteLine($"{trace} {box.Count} {box.Weight} {box.Total} {box.Other.Count} {pair} {maybe} {rule(1)}");
Console.WriteLine(string.Join(" ", cells.Concat(box.Cells).Concat(grid.Cast<int>()).Concat(items.TakeLast(9))));
Console.WriteLine(string.Join(" ", map) + string.Join(" ", marks));"""


def digest(what: str | Verdict) -> str:
    """Programs and verdicts in short. The wording of an error is no part of a verdict."""
    text = what if isinstance(what, str) else f"{what.kind} {what.line} {what.output}"
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class Variable(NamedTuple):
    name: str
    type: str
    is_writable: bool = True
    is_ref: bool = False


class Expressions:
    """Each method gives an expression of exactly the type asked for. Only `constant` and `literal` are constant."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.pick = self.random.choice
        self.variables = [Variable(f"g{type.title()}", type) for type in (*INTEGERS, *REALS)]
        # Templates of calls that give an int, with {0} and {1} for numbers and {2} for a variable.
        self.calls = ["rule({0})"]
        self.names = 0

    def fresh(self) -> str:
        self.names += 1
        return f"v{self.names}"

    @contextmanager
    def scope(self, *added: Variable, is_closure: bool = False) -> Iterator[None]:
        saved = self.variables, self.calls
        self.variables = [known for known in self.variables if not (is_closure and known.is_ref)] + list(added)
        self.calls = list(self.calls)
        yield
        self.variables, self.calls = saved

    def literal(self, type: str) -> str:
        random = self.random
        if type in REALS:
            any_bits = struct.unpack("d", struct.pack("Q", random.getrandbits(62) + (random.getrandbits(1) << 61)))[0]
            plain = random.randint(-9999, 9999) / self.pick([1, 2, 8, 10, 1000])
            wide = random.uniform(-9, 9) * 10.0 ** random.randint(-12, 20)
            value = self.pick([plain, plain, wide, 0.5, any_bits if type == "double" else -0.0])
            return f"({value!r}{type[0]})"
        bits = (SIGNED | UNSIGNED)[type]
        low = -(1 << bits - 1) if type in SIGNED else 0
        high = low + (1 << bits) - 1
        value = self.pick([low, high, random.randint(low, high), *(random.randint(max(low, -9), 40) for _ in "abc")])
        return f"({value})" if type == "int" else f"(({type})({value}))"

    def constant(self, type: str) -> str:
        # A constant real that doesn't fit has no defined integer, so integers stay among themselves.
        a, b = self.partners(self.pick(COMMON if type in REALS else INTEGERS), INTEGERS)
        operator = self.pick("+-*" if a in REALS else "+-*&|^")
        return f"unchecked(({type})({self.literal(a)} {operator} {self.literal(b)}))"

    def partners(self, first: str, among: list[str]) -> tuple[str, str]:
        """Two types that one operator takes: ulong goes with no signed integer."""
        return first, self.pick([t for t in among if not ("ulong" in (first, t) and SIGNED.keys() & {first, t})])

    def index(self, depth: int, mask: int = 3) -> str:
        return f"{self.number('int', depth - 1)} & {mask}"

    def place(self, type: str, depth: int, by_ref: bool = False) -> str:
        places = [known.name for known in self.variables if known.type == type and known.is_writable]
        if type == "int" and self.random.random() < 0.6:
            i, j = self.index(depth), self.index(0, 1)
            places = [f"cells[{i}]", f"box.Cells[{i}]", f"grid[{j}, {i} & 1]", "box.Count", "box.Other.Count"]
            places += [] if by_ref else [f"items[{i}]", f"items[^(({i}) + 1)]"]
        return self.pick(places + {"double": ["box.Weight"], "long": ["box.Total"]}.get(type, []))

    def operand(self, type: str, depth: int) -> str:
        roll = self.random.random()
        return self.literal(type) if roll < 0.3 else self.constant(type) if roll < 0.4 else self.number(type, depth)

    def number(self, type: str, depth: int) -> str:
        if depth <= 0:
            return self.pick([known.name for known in self.variables if known.type == type])
        depth -= 1
        match self.random.randrange(12):
            case 0 | 1:
                return self.place(type, depth)
            case 2 | 3:
                return f"({self.change(type, depth)})"
            case 4:
                return f"({self.condition(depth)} ? {self.number(type, depth)} : {self.operand(type, depth)})"
            case 5:
                a, b, c = (self.operand(type, depth) for _ in range(3))
                arms = f"0 => {a}, > 2 and < 6 when {self.condition(0)} => {b}, _ => {c}"
                return f"(({self.index(depth, 7)}) switch {{ {arms} }})"
            case 6 | 7:
                return f"(({type}){self.call(depth)})"
        return f"(({type}){self.arithmetic(depth)})"

    def arithmetic(self, depth: int) -> str:
        """A number of whatever type C#'s promotions give."""
        kind = self.random.randrange(8)
        among = INTEGERS if kind < 3 else COMMON
        a, b = self.partners(self.pick(among), among)
        left, right = self.number(a, depth), self.operand(b, depth)
        if kind == 0:
            return f"({left} {self.pick(['<<', '>>', '>>>'])} {self.operand('int', depth)})"
        if kind == 1:
            return f"(~{left} {self.pick('&|^')} {right})" if b != "ulong" else f"({right} ^ {left})"
        if kind == 2:
            return f"({left} {self.pick('/%')} ({b})({right} & 126 | 1))"
        if kind == 3:
            return f"({'+' if a == 'ulong' else '-'} {left})"
        operator = self.pick("+-*/%" if a in REALS or b in REALS else "+-*")
        return f"({left} {operator} {right})" if kind % 2 else f"({right} {operator} {left})"

    def change(self, type: str, depth: int) -> str:
        place, kind = self.place(type, depth), self.random.randrange(5)
        if kind == 0:
            return self.pick([f"{place}++", f"{place}--", f"++{place}", f"--{place}"])
        if kind == 1 and type not in REALS:
            return f"{place} {self.pick(['<<', '>>', '>>>'])}= {self.operand('int', depth)}"
        operator = self.pick(["", "", "+", "-", "*", *("/%" if type in REALS else "&|^")])
        return f"{place} {operator}= {self.operand(type, depth)}"

    def function(self, depth: int, may_call: bool = True) -> str:
        """A lambda from int to int."""
        name = self.fresh()
        with self.scope(Variable(name, "int"), is_closure=True):
            self.calls = self.calls if may_call else ["Note({0})"]
            return f"{name} => {name} + {self.number('int', depth)}"

    def replacement(self) -> tuple[str, str]:
        """A place that holds a reference or a struct, and a new value for it."""
        n = self.number("int", 0)
        return self.pick(
            [
                ("cells", f"new[] {{ {n}, 1, 2, 3 }}"),
                ("cells", "box.Cells"),
                ("box.Cells", "(int[])cells.Clone()"),
                ("box", f"NewBox({n})"),
                ("box.Other", f"NewBox({n})"),
                ("grid", f"new[,] {{ {{ {n}, 1 }}, {{ 2, 3 }} }}"),
                ("items", "cells.ToList()"),
                ("pair", f"pair with {{ First = {n} }}"),
                ("maybe", f"{n} % 2 == 0 ? {n} : null"),
            ]
        )

    def call(self, depth: int) -> str:
        a, b = self.number("int", depth), self.operand("int", depth)
        match self.random.randrange(9):
            case 0 | 1 | 2:
                return self.pick(self.calls).format(a, b, self.place("int", depth, by_ref=True))
            case 3:
                return f"Add(ref {self.place('int', depth, by_ref=True)}, ref {self.place('int', 0, by_ref=True)})"
            case 4:
                return "Replace(ref {}, {}, {})".format(*self.replacement(), a)
            case 5:
                real = self.number(self.pick(REALS), depth)
                rounded = f"Math.{self.pick(['Floor', 'Ceiling', 'Round', 'Truncate', 'Sqrt', 'Abs'])}({real})"
                return self.pick([rounded, f"Math.Round({real}, 2)", f"Math.Min({real}, {a})", f"Math.Max({a}, {b})"])
            case 6:
                rule = self.function(depth)
                return self.pick([f"cells.Max({rule})", f"box.Cells.Select({rule}).Where(n => n % 3 != 0).Count()"])
        looked_up = [f"map.GetValueOrDefault({a} & 7, {b})", f"(maybe + {a} ?? {b})", f"Note({a})"]
        return self.pick([*looked_up, "pair.First", "pair.Second", "items.Count", f"({a}, {b}).Item2"])

    def condition(self, depth: int) -> str:
        kind = self.random.randrange(6) if depth > 0 else 5
        if kind < 2:
            operator = self.pick(["&&", "||", "&", "|", "^", "=="])
            return f"({self.condition(depth - 1)} {operator} !{self.condition(depth - 1)})"
        if kind == 2:
            key = self.index(depth, 7)
            mark = f"({key}, {self.condition(0)})"
            return self.pick([f"marks.Add({mark})", f"marks.Remove({mark})", f"map.Remove({key})", "(maybe > 0)"])
        a, b = self.partners(self.pick(COMMON), COMMON)
        left, operator = self.number(a, depth - 1), self.pick(["<", "<=", ">", ">=", "==", "!="])
        return f"({left} {operator} {self.operand(b, depth - 1)})"

    def hole(self) -> str:
        if self.random.random() < 0.3:
            return f"{{{self.arithmetic(2)}}}"
        type = self.pick([t for t in COMMON if t != "char"])
        format = self.pick(NUMBER_FORMATS + ([] if type in REALS else INTEGER_FORMATS))
        return f"{{{self.number(type, 2)}{self.pick(['', '', ',9', ',-7'])}{self.pick(['', ':' + format])}}}"


class Program(Expressions):
    def block(self, depth: int, *added: Variable, in_loop: bool = False, count: int = 0) -> str:
        with self.scope(*added):
            lines = [self.statement(depth, in_loop) for _ in range(count or self.random.randint(1, 3))]
        return "{\n" + "\n".join(lines) + "\n}"

    def statement(self, depth: int, in_loop: bool) -> str:
        name, type = self.fresh(), self.pick(COMMON)
        match self.random.randrange(16 if depth > 0 else 9):
            case 0:
                declaration = f"{self.pick([type, 'var'])} {name} = {self.operand(type, 2)};"
                self.variables.append(Variable(name, type))
                return declaration
            case 1 | 2:
                return f"{self.change(self.pick([type, 'int']), 2)};"
            case 3:
                return f'Console.WriteLine($"{self.hole()} {self.hole()}");'
            case 4:
                return "{} = {};".format(*self.replacement())
            case 5:
                places = f"({self.place('int', 1)}, {self.place(type, 1)})"
                return f"{places} = ({self.number('int', 1)}, {self.number(type, 1)});"
            case 6:
                n, i = self.number("int", 1), self.index(1)
                shrink = f"if (items.Count > 4) items.RemoveAt({self.index(0)});"
                return self.pick([f"items.Add({n});", f"items.Insert({i}, {n});", shrink, f"map[{n} & 7] = {i};"])
            case 7:
                return f"rule = {self.function(2, may_call=False)};"
            case 8:
                return f"if ({self.condition(1)}) {self.pick(['break', 'continue']) if in_loop else 'trace++'};"
            case 9:
                return (
                    f"if ({self.condition(2)}) {self.block(depth - 1, in_loop=in_loop)}\nelse {self.block(depth - 1)}"
                )
            case 10:
                subject, first, second = self.index(2), self.block(depth - 1), self.block(depth - 1)
                return f"switch ({subject}) {{\ncase 0: case 3: {first} break;\ndefault: {second} break;\n}}"
            case 11:
                return self.closure(name)
        body = self.block(depth - 1, Variable(name, "int", is_writable=False), in_loop=True)
        return self.pick(
            [
                f"for (int {name} = 0; {name} < 3; {name}++) {body}",
                f"for (int {name} = 0; {name} < items.Count && {name} < 5; {name} += 2) {body}",
                f"foreach (int {name} in {self.pick(['cells', 'box.Cells', 'grid', 'items.Take(3).ToList()'])}) {body}",
                f"int {name} = 3;\nwhile ({name}-- > 0) {body}",
                f"int {name} = 0;\ndo {body} while (++{name} < 2);",
            ]
        )

    def function_body(self, depth: int, *parameters: Variable) -> str:
        with self.scope(*parameters, is_closure=False):
            return f"{{\n{self.block(depth, count=2)}\nreturn {self.number('int', 2)};\n}}"

    def closure(self, name: str) -> str:
        parameter = self.fresh()
        with self.scope(is_closure=True):
            body = self.function_body(0, Variable(parameter, "int"))
        self.calls.append(name + "({0})")
        return self.pick([f"int {name}(int {parameter}) {body}", f"Func<int, int> {name} = {parameter} => {body};"])

    def text(self) -> str:
        parts = [PRELUDE, *(f"{known.type} {known.name} = {self.literal(known.type)};" for known in self.variables)]
        shown = " ".join(f"{{+{known.name}}}" for known in self.variables)
        for name in ("First", "Second"):
            body = self.function_body(1, Variable("a", "int"), Variable("b", "long"), Variable("r", "int", is_ref=True))
            parts.append(f"int {name}(int a, long b, ref int r) {body}")
            self.calls += [name + "({0}, {1}, ref {2})", name + "(r: ref {2}, b: {1}, a: {0})"]
        main = self.block(2, Variable("pass", "int", is_writable=False), in_loop=True, count=6)
        parts.append(f'void Main() {{\nfor (int pass = 0; pass < 2; pass++) {main}\nConsole.WriteLine($"{shown}");')
        return "\n".join([*parts, SUMMARY, "}\n"])


def generate(seed: int) -> str:
    return Program(seed).text()
