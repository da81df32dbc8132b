import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playproof.analysis.intervals import mean_score, pass_hat, rate

# Scores as they come: a broken build is 0, and a working one is at or near 1. Each is (values, chances).
SHAPES = {
    "rarely broken": ([0, 14 / 15, 1], [0.05, 0.25, 0.7]),
    "coin flip": ([0, 1], [0.5, 0.5]),
    "mostly broken": ([0, 0.2, 1], [0.8, 0.12, 0.08]),
    "mixed": ([0, 0.8, 1], [0.3, 0.3, 0.4]),
}


def coverage(shapes, trials, simulations=400):
    random = np.random.default_rng(1)
    truth = np.mean([np.dot(*SHAPES[shape]) for shape in shapes])
    covered = 0
    for _ in range(simulations):
        scores = [random.choice(SHAPES[s][0], n, p=SHAPES[s][1]).tolist() for s, n in zip(shapes, trials, strict=True)]
        estimate = mean_score(scores)
        covered += estimate.low <= truth <= estimate.high
    return covered / simulations


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("trials", [1, 3, 5, 10, 20])
def test_the_interval_covers_the_true_mean(shape, trials):
    assert coverage([shape], [trials]) >= 0.95


@pytest.mark.parametrize("trials", [(3, 3), (1, 10), (10, 2)])
def test_the_interval_covers_the_mean_of_unlike_tasks_with_unequal_trials(trials):
    assert coverage(["coin flip", "mostly broken"], trials) >= 0.95


def test_tasks_count_equally_however_many_trials_they_have():
    assert mean_score([[1.0] * 9, [0.0]]).value == 0.5


@pytest.mark.parametrize(
    ("successes", "trials", "low", "high"),
    [
        (0, 3, 0, 0.7076),
        (2, 3, 0.0943, 0.9916),
        (3, 3, 0.2924, 1),
        (5, 10, 0.1871, 0.8129),
        (500, 1000, 0.4685, 0.5315),
    ],
)
def test_both_intervals_are_clopper_pearson_on_passes_and_failures(successes, trials, low, high):
    exact = rate(successes, trials)
    drawn = mean_score([[1.0] * successes + [0.0] * (trials - successes)])
    assert (exact.low, exact.high) == pytest.approx((low, high), abs=1e-4)
    assert (drawn.low, drawn.high) == pytest.approx((low, high), abs=0.01)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 15).map(lambda n: n / 15), min_size=1, max_size=6), min_size=1, max_size=3))
def test_the_interval_holds_the_mean_and_ignores_the_order_of_trials(scores):
    estimate = mean_score(scores)
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert mean_score([trials[::-1] for trials in scores[::-1]]) == estimate


def test_pass_hat_is_averaged_over_tasks_up_to_the_fewest_trials():
    assert pass_hat([[True, True, False]]) == pytest.approx([2 / 3, 1 / 3, 0])
    assert pass_hat([[True, True, False], [True, True]]) == pytest.approx([5 / 6, 2 / 3])
