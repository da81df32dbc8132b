import base64
import gzip
import re

import pytest
from click.testing import CliRunner
from support.trials import BROKEN, GAME, Play, grade, save, scoring

from playproof import records as r
from playproof.cli.main import main


@pytest.fixture
def playproof():
    """Runs the command, which must end with `status`, and gives its result."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def run_folder(tmp_path):
    """Two setups on two tasks, with a flawless, a flawed, an unscored and a looping trial among them."""
    fp8 = r.Setup(
        "qwen", quantisation="FP8", mode="thinking", sampling={"temperature": 0.7}, labels={"gpu": "RTX 5090"}
    )
    fp4 = r.Setup("qwen", quantisation="NVFP4")
    trials = scoring(fp8, 1, 1) + scoring(fp4, 0.8, None) + scoring(fp8, 1, task="gems")
    looping = (
        Play(fp4, "gems").reject("unknown_tool", "Compile").write(reasoning="First the board.").say("Done, I think.")
    )
    looping.write(GAME.replace("= 7;", "= 7"), grade(builds=False)).check(BROKEN, times=10)
    return save(tmp_path / "run", [*trials, looping.end("looping")])


@pytest.fixture
def hostile():
    return (
        '=c()|</script><script>document.title="owned"</script><img src=x onerror=alert(1)>"\'\n'
        "# [a](https://a.invalid) ![b](c) **d** `e` @all ;=1+1 [bold red]f[/] :smile: \x1b[2J\x9b\x00\u202e\uffff"
    )


@pytest.fixture
def hostile_folder(tmp_path, hostile):
    """The hostile text stands everywhere that a model, a server or a user can put text."""
    setup = r.Setup("m", title=hostile, labels={hostile: hostile})
    faults = [r.ServerFault("odd", "suspect", hostile)]
    play = Play(setup, prompt=hostile, faults=faults, title=hostile, workspace="shell")
    play.answer(r.Call(hostile, hostile, arguments={hostile: hostile}, rejection="unknown_tool"), text=hostile)
    play.write(hostile, path=hostile, text=hostile, reasoning=hostile).say(hostile)
    play.answer(r.Call("bash", hostile, arguments={"command": hostile}))
    play.check(r.AppCheck(tests=(r.OwnTest(hostile, "by_chance", hostile),))).check(r.AppCheck(errors=hostile))
    play.write(f"{hostile}\n{hostile}", grade("Hidden_Move", message=hostile), path=hostile)
    others = [Play(setup, number=2).end("server_error", hostile), *scoring("plain", 1, 1)]
    return save(tmp_path / "hostile", [play.submit(), *others])


@pytest.fixture
def published_text():
    """All the text of the files under a folder, with the trials that pages hold compressed."""

    def read(folder):
        text = "\n".join(path.read_text(encoding="utf-8") for path in folder.rglob("*") if path.is_file())
        packed = re.findall(r'<script type="application/gzip"[^>]*>([^<]*)', text)
        return "\n".join([text, *(gzip.decompress(base64.b64decode(view)).decode() for view in packed)])

    return read
