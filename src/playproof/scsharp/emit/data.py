"""Objects that are in memory from the start: string literals, arrays of constants and lambdas that capture nothing."""

import struct

from playproof.scsharp.emit.layout import TooLarge, aligned
from playproof.scsharp.program import DATA_ADDRESS, ROOTS_ADDRESS


class Data:
    def __init__(self) -> None:
        self._addresses: dict[bytes, int] = {}
        self._end = DATA_ADDRESS

    def add(self, shape: int, second_word: int, items: bytes = b"") -> int:
        """Gives its address. Equal objects share one."""
        whole = struct.pack("<II", shape, second_word) + items.ljust(aligned(len(items)), b"\0")
        if whole not in self._addresses:
            self._addresses[whole] = self._end
            self._end += len(whole)
            if self._end > ROOTS_ADDRESS:
                raise TooLarge("the program's constant strings and arrays are too large")
        return self._addresses[whole]

    def segment(self) -> str:
        return f'(data (i32.const {DATA_ADDRESS}) "{escaped(b"".join(self._addresses))}")'


def escaped(data: bytes) -> str:
    return "\\" + data.hex("\\") if data else ""
