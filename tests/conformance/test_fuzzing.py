from conformance.fuzzing import compiles, mutant, originals


def test_the_games_that_get_mutated_compile_as_they_are():
    _, games = originals()
    assert len(games) >= 4
    assert all(compiles(game, draft=False) for game in games)


def test_any_mutant_gives_a_valid_module_or_diagnostics():
    results = [compiles(mutant(seed), draft=seed % 2 == 0) for seed in range(500)]
    assert 25 < sum(results) < 475, "the mutants must reach both the emitter and the diagnostics"
