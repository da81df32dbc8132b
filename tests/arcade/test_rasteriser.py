import math
import random
import string

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support.arcade import Scenes, game, pixels

from playproof.arcade.app import App

# The drawing, the area that it covers, and its left, top, right and bottom pixels.
SHAPES = {
    "Draw.Rect(10, 20, 30, 40, W);": (1200, (10, 20, 39, 59)),
    "Draw.Rect(10.5, 20.25, 30, 40, W);": (1200, (10, 20, 40, 60)),
    "Draw.RectOutline(10, 20, 30, 40, W);": (136, (10, 20, 39, 59)),
    "Draw.RectOutline(10, 20, 30, 40, W, 99);": (1200, (10, 20, 39, 59)),
    "Draw.RoundRect(10, 20, 100, 40, 10, W);": (4000 - (4 - math.pi) * 100, (10, 20, 109, 59)),
    "Draw.RoundRect(10, 20, 100, 40, 999, W);": (2400 + math.pi * 400, (10, 20, 109, 59)),
    "Draw.Circle(100, 100, 50, W);": (math.pi * 2500, (50, 50, 149, 149)),
    "Draw.Circle(0, 0, 50, W);": (math.pi * 625, (0, 0, 49, 49)),
    "Draw.Circle(640, 480, 50, W);": (math.pi * 625, (590, 430, 639, 479)),
    "Draw.CircleOutline(100, 100, 50, W, 5);": (math.pi * (2500 - 45**2), (50, 50, 149, 149)),
    "Draw.Ellipse(100, 100, 60, 20, W);": (math.pi * 1200, (40, 80, 159, 119)),
    "Draw.Line(10, 20, 109, 20, W);": (100, (10, 20, 109, 20)),
    "Draw.Line(10, 119, 10, 20, W, 2);": (202, (9, 19, 10, 119)),
    "Draw.Line(7, 9, 7, 9, W);": (1, (7, 9, 7, 9)),
    "Draw.Line(100, 100, 400, 300, W, 10);": (math.hypot(300, 200) * 10 + math.pi * 25, (95, 95, 404, 304)),
    "Draw.Triangle(0, 0, 400, 0, 0, 400, W);": (80200, (0, 0, 399, 399)),
    "Draw.Rect(-1e30, -1e30, 2e30, 2e30, W);": (640 * 480, (0, 0, 639, 479)),
    "Draw.Circle(320, 240, 1e12, W);": (640 * 480, (0, 0, 639, 479)),
    "Draw.Line(-1e30, 5, double.PositiveInfinity, 5, W);": (640, (0, 5, 639, 5)),
}
NOTHING = [
    "Draw.Rect(50, 50, -10, 10, W); Draw.Rect(50, 50, 10, 0, W); Draw.Circle(50, 50, -5, W);",
    "Draw.Line(0, 0, 50, 50, W, 0); Draw.RectOutline(5, 5, 50, 50, W, -1); Draw.Polygon(new int[0], W);",
    "Draw.Rect(N, 0, 9, 9, W); Draw.Circle(9, 9, N, W); Draw.Line(0, 0, N, 9, W); Draw.Triangle(0, 0, 9, N, 0, 9, W);",
    'Draw.Text(N, 0, "A", W); Draw.Text(0, 0, "A", W, N); Draw.Text(0, 0, null, W); Draw.Text(0, 0, " \\r\\n\\t", W);',
    "Draw.Circle(-60, 50, 50, W); Draw.Rect(int.MaxValue, int.MinValue, 9, 9, W);",
    "Draw.Rect(0, 0, 9, 9, Color.Transparent); Draw.Clear(Color.Transparent);",
]
CONCAVE = [20, 20, 300, 45, 150, 120, 330, 260, 41, 200, 90, 110]
PRINTABLE = string.digits + string.ascii_letters + string.punctuation
DRAWINGS = {
    "concave": f"Draw.Polygon({CONCAVE}, W);",
    "facets": "Draw.Triangle(10.5, 10, 90, 17, 33, 95, W); Draw.Triangle(90, 17, 33, 95, 120, 130, W);",
    "glyphs": 'for (int i = 33; i < 128; i++) Draw.Text(i % 16 * 40 + 4, i / 16 * 40, $"{(char)i}", W, 24);',
    "fallback": 'Draw.Text(4, 0, "\u00e9", W, 24); Draw.Text(44, 0, "\U0001f600", W, 24);',
    "lines": 'Draw.Text(0, 0, "H\\nH", W, 20);',
    "huge text": 'Draw.Text(-300, -900, "HELLO", W, 1e9);',
}
SIZES = [8, 13.5, 16, 48]
for size in SIZES:
    DRAWINGS[size] = f'Draw.Text(600 - Draw.TextWidth("Hi there, 100H", {size}), 100, "Hi there, 100H", W, {size});'


@pytest.fixture(scope="module")
def scenes():
    return Scenes(
        {code: code for code in [*SHAPES, *NOTHING]} | DRAWINGS, "Color W = Color.White; double N = double.NaN;"
    )


def bounds(picture):
    rows, columns = np.nonzero(picture[..., 0])
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize("code", SHAPES)
def test_a_shape_covers_its_area(scenes, code):
    area, box = SHAPES[code]
    picture = scenes[code]
    assert picture[..., 0].sum() / 255 == pytest.approx(area, rel=0.003)
    assert bounds(picture) == box


@pytest.mark.parametrize("code", NOTHING)
def test_empty_and_undefined_shapes_draw_nothing(scenes, code):
    assert not scenes[code].any()


def test_a_concave_polygon_agrees_with_pillow(scenes):
    large = Image.new("L", (640 * 8, 480 * 8))
    ImageDraw.Draw(large).polygon([8 * n for n in CONCAVE], fill=255)
    doubled = np.minimum(2 * np.asarray(large.reduce(8)).astype(int), 255)
    assert np.abs(scenes["concave"][..., 0] - doubled).max() < 90


def test_triangles_that_share_an_edge_leave_no_seam(scenes):
    assert (scenes["facets"][30:80, 45:75] == 255).all()


def test_every_character_has_a_glyph_of_its_own(scenes):
    picture = scenes["glyphs"]
    cells = {i: picture[i // 16 * 40 :, i % 16 * 40 :][:40, :40] for i in range(33, 128)}
    assert all(cell.max() > 200 for cell in cells.values())
    assert len({cell.tobytes() for cell in cells.values()}) == len(PRINTABLE) + 1
    fallback = scenes["fallback"]
    assert (fallback[:40, :40] == cells[127]).all()
    assert (fallback[:40, 40:80] == cells[127]).all()


@pytest.mark.parametrize("size", SIZES)
def test_text_stays_in_its_measured_box(scenes, size):
    _, top, right, bottom = bounds(scenes[size])
    assert 598 - size / 10 <= right < 600
    assert 99 <= top < bottom < 100 + size


def test_a_line_break_starts_a_new_line(scenes):
    picture = scenes["lines"]
    assert picture[:24].any()
    assert (picture[:24] == picture[24:48]).all()


def test_huge_text_is_clipped(scenes):
    assert scenes["huge text"].any()


def random_drawing(rng, count):
    def numbers(n, wild):
        odd = ["double.NaN", "1e300", "-1e300", "double.PositiveInfinity", "0", "1e-9", "3e7", "-2147483648"]
        return ", ".join(rng.choice(odd) if rng.random() < wild else f"{rng.uniform(-40, 120):.3f}" for _ in range(n))

    arguments = {"Rect": 4, "RoundRect": 5, "Circle": 3, "Ellipse": 4, "Triangle": 6}
    outlines = {"RectOutline": 4, "CircleOutline": 3, "Line": 4}
    for _ in range(count):
        colour = f"Color.Rgba({', '.join(str(rng.randrange(256)) for _ in range(3))}, {rng.randrange(20, 90)})"
        wild = rng.choice([0, 0, 0.4])
        name = rng.choice([*arguments, *outlines, "Polygon", "Image"])
        if name == "Polygon":
            yield f"Draw.Polygon([{numbers(12, wild)}], {colour});"
        elif name == "Image":
            yield f"Draw.Image(image, {numbers(rng.choice([2, 4]), wild)});"
        elif name in outlines:
            yield f"Draw.{name}({numbers(outlines[name], wild)}, {colour}, {rng.uniform(0, 9):.2f});"
        else:
            yield f"Draw.{name}({numbers(arguments[name], wild)}, {colour});"


def test_a_pixel_alone_equals_the_same_pixel_of_the_screenshot():
    rng = random.Random(5)
    probes = [(rng.randrange(130), rng.randrange(130)) for _ in range(150)]
    scenes = " ".join(f"if (Input.MouseX == {n}) {{ {' '.join(random_drawing(rng, 40))} }}" for n in range(6))
    rest = f"""Image image = new Image(30, 20);
        [Test] void Probe() {{
            for (int scene = 0; scene < 6; scene++) {{
                Sim.MoveMouse(scene, 0);
                Sim.Step();
                foreach (var (x, y) in new[] {{ {str(probes)[1:-1]} }}) {{
                    Color c = Frame.Pixel(x, y);
                    Console.WriteLine($"{{c.R}} {{c.G}} {{c.B}} {{c.A}}");
                }}
            }}
        }}"""
    app = App(game(scenes, rest, "image.Circle(15, 10, 12, Color.Rgba(250, 90, 9, 150));"), pictures=True)
    outcome = app.judge("Probe")
    assert outcome.passed, outcome.message
    alone = np.array(outcome.output.split(), int).reshape(6, len(probes), 4)
    for scene in range(6):
        whole = pixels(app.screenshot(f"move {scene} 0").png)
        assert alone[scene].tolist() == [[*whole[y, x], 255] for x, y in probes]
        assert len(np.unique(alone[scene], axis=0)) > 20
