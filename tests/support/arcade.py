"""Small apps, and their pictures as arrays."""

import io

import numpy as np
from PIL import Image

from playproof.arcade.app import App
from playproof.scsharp import Source


def game(frame="", rest="", init=""):
    """An app whose `rest` starts on line 3."""
    return Source("game.scs", f"void AppInit() {{ {init} }}\nvoid AppFrame() {{ {frame} }}\n{rest}")


def pixels(png):
    """Indexed by row, column and channel."""
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


class Scenes:
    """Many drawings in one app, since compiling takes longer than painting. The mouse chooses one."""

    def __init__(self, scenes, rest=""):
        self.names = list(scenes)
        frame = " ".join(f"if (scene == {n}) Scene{n}();" for n in range(len(scenes)))
        functions = "\n".join(f"void Scene{n}() {{ {code} }}" for n, code in enumerate(scenes.values()))
        self.app = App(game(f"int scene = Input.MouseX; {frame}", f"{functions}\n{rest}"), pictures=True)

    def __getitem__(self, name):
        shot = self.app.screenshot(f"move {self.names.index(name)} 0")
        assert shot.error is None
        return pixels(shot.png)
