"""The compiler parses a body in the library only when it is called, so a slip in one could otherwise go unseen."""

from pathlib import Path

import pytest

from playproof.scsharp import Source, library
from playproof.scsharp.syntax import nodes, parse
from playproof.scsharp.syntax.skimming import skim

FILES = sorted((Path(library.__file__).parent / "lib").glob("*/*.scs"))


def outline(root):
    for node in nodes.walk(root):
        if isinstance(node, nodes.Skipped):
            yield from outline(node.parse())
        else:
            yield type(node), node.start, node.end


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_skimmed_file_holds_what_a_parsed_one_does(path):
    source = Source.read(path)
    assert [[*outline(found)] for found in skim(source)] == [[*outline(found)] for found in parse(source)]
