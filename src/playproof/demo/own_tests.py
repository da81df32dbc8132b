"""The tests that scripted players write for their games."""

CANNON = """
[Test]
void CannonMoves()
{
    Sim.Press("Right");
    Assert(cannonX == 324);
}
"""

START = """
[Test]
void StartsWithThirtyAliens()
{
    Assert(alive.Count == 30 && lives == 3 && score == 0);
}
"""

SHOT = """
[Test]
void TopRowGivesFifty()
{
    shotActive = true;
    shotX = formationX + 5;
    shotY = formationY + 15;
    Sim.Step();
    Assert(score == 50 && !alive[0]);
}
"""

FORMATION = """
[Test]
void FormationIsFastWithFifteenLeft()
{
    for (int alien = 0; alien < 15; alien++) alive[alien] = false;
    Sim.Step();
    Assert(moveFrames <= 10);
}
"""

BOMBS = """
[Test]
void BombTakesALife()
{
    bombX.Add(cannonX);
    bombY.Add(430);
    Sim.Step();
    Assert(lives == 2);
}
"""

BOMBS_BY_CHANCE = """
[Test]
void FirstBombFallsOnTheLeft()
{
    while (bombX.Count == 0) Sim.Step();
    Assert(bombX[0] < 340);
}
"""

TILES = """
[Test]
void StartsWithSeventyTwoTiles()
{
    Assert(face.Count == 72 && selected == -1);
}
"""

TIME = """
[Test]
void TimeIsShown()
{
    Sim.Step();
    Assert(Frame.HasText("TIME 60"));
}
"""
