"""A task and its phases, loaded from a folder of data."""

import difflib
import hashlib
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from playproof.errors import UsageError
from playproof.tasks.files import files_under, read_text
from playproof.tasks.manifest import MANIFEST, Manifest, PhaseEntry, Value, WorkspaceKind, read_manifest
from playproof.tasks.variants import choose, fill

BUILTIN = Path(__file__).parent / "builtin"
GUIDE = Path(__file__).parent / "guide.md"
DEFAULT_TASKS = ("catch", "gems", "shooter", "mahjong")

PROMPT = "prompt.md"
REQUIRED = "required.scs"

_RULE = re.compile(r"^[-*] +([A-Z]+\d+): (.*(?:\n {2,}\S.*)*)", re.MULTILINE)


class Phase(msgspec.Struct, frozen=True):
    number: int
    """Counted from 1."""
    title: str
    root: Path
    """The task's folder."""
    folder: Path
    prompt: str
    """What the phase asks for. The language guide is not part of it."""
    retires: tuple[str, ...] = ()
    values: dict[str, Value] = {}
    """The variant's parameters and switches. Empty in a task without variants, whose files are not templates."""

    def read(self, name: str) -> str:
        """The text of one of the phase's files, in this variant."""
        path = self.folder / name
        return fill(path, self.root, self.values | {"phase": self.number}) if self.values else read_text(path)

    @property
    def rules(self) -> dict[str, str]:
        """The prompt's list items of the form `- R1: text`, by id."""
        return {rule: " ".join(text.split()) for rule, text in _RULE.findall(self.prompt)}

    @property
    def repeated_rules(self) -> list[str]:
        stated = [rule for rule, _ in _RULE.findall(self.prompt)]
        return [rule for rule in self.rules if stated.count(rule) > 1]


class Task(msgspec.Struct, frozen=True):
    name: str
    folder: Path
    manifest: Manifest
    phases: tuple[Phase, ...]
    content_hash: str
    """Covers all that a model sees or is graded by. Trials with different hashes are not comparable."""
    variant: int = 0
    """All variants share the content hash."""

    def with_variant(self, variant: int) -> "Task":
        if variant < 0:
            raise UsageError(f"There is no variant {variant}. Give a number from 0 up.")
        if variant and not self.manifest.has_variants:
            raise UsageError(f"{self.name} has no variants. Leave out --variant.")
        return replace(self, phases=_load_phases(self.folder, self.manifest, variant), variant=variant)

    @property
    def workspace(self) -> WorkspaceKind:
        return self.manifest.workspace

    @property
    def min_context(self) -> int:
        return self.manifest.min_context

    def phase(self, number: int | None = None) -> Phase:
        """The phase with this number, or the last."""
        if number is None:
            return self.phases[-1]
        if not 1 <= number <= len(self.phases):
            raise UsageError(f"{self.name} has no phase {number}. Give a number from 1 to {len(self.phases)}.")
        return self.phases[number - 1]

    def opening_prompt(self, number: int = 1) -> str:
        """The first message of a conversation that starts at this phase: the guide, and every prompt so far."""
        guide = [read_text(GUIDE)] if self.workspace == "app" else []
        prompts = [phase.prompt for phase in self.phases[: self.phase(number).number]]
        return "\n\n".join(text.strip() for text in guide + prompts) + "\n"


def builtin_names() -> list[str]:
    """The default tasks in their order, then the others."""
    found = {manifest.parent.name for manifest in BUILTIN.glob(f"*/{MANIFEST}")}
    return [name for name in DEFAULT_TASKS if name in found] + sorted(found.difference(DEFAULT_TASKS))


def load_task(name_or_path: str | Path, variant: int = 0) -> Task:
    """Load a built-in task by its name, or any task by the path of its folder or manifest."""
    folder = _find(name_or_path)
    manifest = read_manifest(folder / MANIFEST)
    _check_references(folder, manifest)
    return Task(folder.resolve().name, folder, manifest, (), _content_hash(folder, manifest)).with_variant(variant)


def _find(name_or_path: str | Path) -> Path:
    names = builtin_names()
    if name_or_path in names:
        return BUILTIN / name_or_path
    path = Path(name_or_path).expanduser()
    folder = path.parent if path.name == MANIFEST else path
    if (folder / MANIFEST).is_file():
        return folder
    if folder.is_dir():
        raise UsageError(f"{folder} has no {MANIFEST}, so it is not a task. `playproof task new NAME` writes one.")
    nearest = difflib.get_close_matches(str(name_or_path).lower(), names, n=1)
    guess = f" Did you mean {nearest[0]}?" if nearest else ""
    raise UsageError(f"There is no task '{name_or_path}'.{guess} Give a task's folder or one of: {', '.join(names)}.")


def _check_references(folder: Path, manifest: Manifest) -> None:
    """Refuse a manifest that names a file or a phase which the task doesn't have."""
    for table, key in (("phases", "folder"), ("solutions", "path"), ("faults", "patch")):
        for index, entry in enumerate(getattr(manifest, table), 1):
            place = f"{folder / MANIFEST}: the key `{table}[{index}]"
            path = folder / getattr(entry, key)
            if not path.exists() or not path.resolve().is_relative_to(folder.resolve()):
                raise UsageError(
                    f"{place}.{key}` names '{getattr(entry, key)}', which is not in the task's folder. "
                    "Put it there, or mend the path."
                )
            last = len(manifest.phases) or 1
            if (getattr(entry, "phase", None) or 1) > last:
                raise UsageError(f"{place}.phase` is {entry.phase}. Give a number from 1 to {last}.")


def _load_phases(folder: Path, manifest: Manifest, variant: int) -> tuple[Phase, ...]:
    phases = []
    for number, entry in enumerate(manifest.phases or [PhaseEntry(manifest.title, ".")], 1):
        phase = Phase(number, entry.title, folder, folder / entry.folder, "", entry.retires, choose(manifest, variant))
        prompt = phase.read(PROMPT)
        if "{{required}}" in prompt:
            prompt = prompt.replace("{{required}}", phase.read(REQUIRED).strip())
        phases.append(replace(phase, prompt=prompt))
    return tuple(phases)


def _content_hash(folder: Path, manifest: Manifest) -> str:
    """Leave out the proof of fairness, so that adding a solution or a fault keeps old trials comparable."""
    proof = [folder / MANIFEST, folder / "solutions", folder / "faults"]
    proof += [folder / entry.path for entry in manifest.solutions] + [folder / entry.patch for entry in manifest.faults]
    digest = hashlib.sha256(
        msgspec.json.encode([manifest.workspace, manifest.phases, manifest.parameters, manifest.switches])
    )
    if manifest.workspace == "app":
        digest.update(read_text(GUIDE).encode())
    for path in files_under(folder):
        if not any(path.is_relative_to(excluded) for excluded in proof):
            content = path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
            digest.update(msgspec.json.encode([path.relative_to(folder).as_posix(), content]))
    return digest.hexdigest()[:16]
