"""A file of SC# text, and the mapping from offsets to lines."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from playproof.errors import UsageError


class Source:
    """SC# text with Unix line ends and no byte order mark. All offsets index `text`."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @classmethod
    def read(cls, path: str | Path) -> "Source":
        try:
            return cls(str(path), Path(path).read_text(encoding="utf-8"))
        except OSError as error:
            raise UsageError(f"Can't read {path}: {error.strerror}. Give the path of an SC# file.") from None
        except UnicodeDecodeError:
            raise UsageError(f"{path} is not UTF-8 text. Give an SC# file, saved as UTF-8.") from None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def line_text(self, line: int) -> str:
        return self.text[self._line_starts[line - 1] : self._line_starts[line] - 1]
