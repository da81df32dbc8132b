from itertools import permutations

import numpy as np
import pytest

from playproof.analysis import betting
from playproof.analysis.ranking import Rank, compare_all, open_setups, rank


def table(**setups):
    """Each setup is a list of scores on one task, or such lists by task."""
    by_task = {name: tasks if isinstance(tasks, dict) else {"gems": tasks} for name, tasks in setups.items()}
    return {name: {task: dict(enumerate(s, 1)) for task, s in tasks.items()} for name, tasks in by_task.items()}


def only_pair(**setups):
    (pair,) = compare_all(table(**setups))
    return pair


def play(random, chances, rounds):
    """Scores by setup, round and task, for the given chances of a working game by setup and task."""
    chances = np.array(chances)[:, np.newaxis, :]
    return (random.random((len(chances), rounds, chances.shape[2])) < chances).astype(float)


def claims(scores, rounds):
    """The wins that a user sees after this many rounds."""
    needed = betting.evidence_needed(len(scores))
    pairs = permutations(range(len(scores)), 2)
    return {(a, b) for a, b in pairs if betting.is_proven((scores[a] - scores[b])[:rounds].ravel(), needed)}


@pytest.mark.parametrize(
    ("chances", "rounds"),
    [
        ([[0.5], [0.5]], 60),
        ([[0.9, 0.6], [0.9, 0.6]], 30),
        ([[0.9, 0.1], [0.1, 0.9]], 30),
        ([[1.0, 1.0, 0.2, 0.2], [0.4, 0.4, 0.8, 0.8]], 15),
        ([[0.5, 0.5], [0.2, 0.8], [0.8, 0.2]], 15),
    ],
    ids=["equal", "equal on two tasks", "each better on one task", "each better on two", "three setups"],
)
def test_equal_setups_are_rarely_told_apart_by_a_user_who_looks_after_every_round(chances, rounds):
    random = np.random.default_rng(2)
    games = [play(random, chances, rounds) for _ in range(300)]
    false = sum(any(claims(scores, seen) for seen in range(2, rounds + 1)) for scores in games)
    assert false / len(games) <= 0.05


@pytest.mark.parametrize("chances", [[[0.75], [0.25]], [[1.0], [0.5]], [[0.9, 0.6, 1.0], [0.5, 0.1, 0.4]]])
def test_a_gap_of_a_half_mostly_settles_within_25_trials(chances):
    random = np.random.default_rng(3)
    rounds = 25 // len(chances[0])
    games = [play(random, chances, rounds) for _ in range(300)]
    settled = sum(any((0, 1) in claims(scores, seen) for seen in range(2, rounds + 1)) for scores in games)
    assert settled / len(games) >= 0.7


def test_the_interval_of_the_gap_covers_the_true_gap():
    random = np.random.default_rng(4)
    covered = 0
    for _ in range(200):
        a, b = ({"x": s[:, 0].tolist(), "y": s[:, 1].tolist()} for s in play(random, [[0.9, 0.5], [0.4, 0.6]], 20))
        pair = only_pair(a=a, b=b)
        covered += pair.gap.low <= (0.2 if pair.first == "a" else -0.2) <= pair.gap.high
    assert covered / 200 >= 0.95


def test_three_of_three_against_one_of_three_is_not_settled():
    pair = only_pair(gemma=[1, 0, 0], qwen=[1, 1, 1])
    assert (pair.first, pair.settled) == ("qwen", False)
    assert pair.gap.low < 0 < pair.gap.value < pair.gap.high
    assert not only_pair(gemma=[1, 0, 0] * 3, qwen=[1] * 9).settled
    assert only_pair(gemma=[1, 0, 0] * 4, qwen=[1] * 12).settled
    assert pair.more_trials == 9


def test_equal_scores_never_settle_but_bound_the_gap():
    pair = only_pair(fp8=[1] * 40, fp4=[1] * 40)
    assert (pair.settled, pair.more_trials) == (False, None)
    assert 0.1 < pair.gap.high == -pair.gap.low < 0.2


def test_a_win_must_survive_the_worst_reading_of_unscored_trials():
    assert only_pair(a=[1] * 9, b=[0] * 9).settled
    pair = only_pair(a=[1] * 9 + [None] * 3, b=[0] * 9 + [1] * 3)
    assert (pair.settled, pair.blocked_by_unscored) == (False, True)
    assert pair.means == (1, 0.25)


def test_a_task_with_only_unscored_trials_counts_against_a_win():
    pair = only_pair(a={"x": [1] * 9, "y": [None] * 9}, b={"x": [0] * 9, "y": [1] * 9})
    assert (pair.tasks, pair.settled) == (("x",), False)


def test_only_whole_rounds_of_shared_tasks_count():
    pair = only_pair(a={"x": [1] * 20, "y": [0, 0], "z": [1]}, b={"x": [0] * 20, "y": [1, 1]})
    assert (pair.tasks, pair.rounds, pair.settled, pair.gap.value) == (("x", "y"), 2, False, 0)
    assert compare_all(table(a={"x": [1]}, b={"y": [0]})) == []


def test_trials_pair_by_number_and_not_by_the_order_in_which_they_ended():
    scores = table(a=[1, 0, 1, 1], b=[1, 0, 0, 1])
    shuffled = {**scores, "b": {"gems": dict(reversed(scores["b"]["gems"].items()))}}
    assert compare_all(shuffled) == compare_all(scores)


def test_one_trial_gives_no_rank_however_many_tasks_there_are():
    scores = table(a={str(task): [1] for task in range(30)}, b={str(task): [0] for task in range(30)})
    (pair,) = comparisons = compare_all(scores)
    assert not pair.settled
    assert rank(scores, comparisons) == {}


def test_tiers_and_open_ranks():
    scores = table(a=[1] * 14, b=[1] * 13 + [0], c=[0] * 14)
    assert rank(scores, compare_all(scores)) == {"a": Rank(1, 1, 2), "b": Rank(1, 1, 2), "c": Rank(2, 3, 3)}
    assert open_setups(scores) == {"a", "b"}
    assert open_setups(table(a=[1] * 3)) == set()
    assert open_setups(table(a=[1] * 3, b=[None] * 3)) == {"a", "b"}


def test_thousands_of_trials_do_not_overflow():
    pair = only_pair(a=[1] * 5000, b=[0] * 5000)
    assert pair.settled
    assert pair.gap.low == 0.99
