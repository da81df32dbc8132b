"""Token counts and speeds, from wherever each server puts them."""

from typing import Any

from playproof.models.lookup import dig, first
from playproof.records.chat import Timing, Usage

# With more tokens than this in each piece, the server is holding text back, and the clock says nothing of its speed.
_MOST_TOKENS_A_PIECE = 8
_SHORTEST_SPAN = 0.05


def read_usage(figures: dict[str, Any]) -> Usage:
    cached = first(
        figures, int, "usage.prompt_tokens_details.cached_tokens", "usage.prompt_cache_hit_tokens", "timings.cache_n"
    )
    tokens_in = dig(figures, "usage.prompt_tokens", int)
    if tokens_in is None and (fresh := dig(figures, "timings.prompt_n", int)) is not None and cached is not None:
        tokens_in = fresh + cached
    tokens_out = first(figures, int, "usage.completion_tokens", "timings.predicted_n")
    return Usage(
        # No prompt is empty: a server that says so doesn't count.
        tokens_in=tokens_in or None,
        tokens_out=tokens_out if tokens_in or tokens_out else None,
        cached=cached,
        reasoning=first(figures, int, "usage.completion_tokens_details.reasoning_tokens", "usage.reasoning_tokens"),
        drafted=first(
            figures,
            int,
            "timings.draft_n",
            "metrics.speculative_decoding.num_draft_tokens",
            "stats.total_draft_tokens_count",
            "sglext.spec_tokens_details.spec_num_proposed_drafts",
        ),
        drafts_accepted=first(
            figures,
            int,
            "timings.draft_n_accepted",
            "metrics.speculative_decoding.num_accepted_draft_tokens",
            "stats.accepted_draft_tokens_count",
            "sglext.spec_tokens_details.spec_num_correct_drafts",
        ),
    )


def read_timing(
    figures: dict[str, Any], tokens_out: int | None, pieces: int, seconds: float, first_piece: float | None
) -> Timing:
    """The server's own figures where it gives them, else ours where the stream was fine enough to take them."""
    steady = pieces * _MOST_TOKENS_A_PIECE >= (tokens_out or 0)
    first_token = first_piece if steady else None
    if (reported := dig(figures, "metrics.time_to_first_token_ms", float)) is not None:
        first_token = reported / 1000
    speed = dig(figures, "stats.tokens_per_second", float)
    generating = first(figures, float, "timings.predicted_ms", "metrics.generation_time_ms")
    if tokens_out and tokens_out > 1:
        if generating:
            speed = 1000 * tokens_out / generating
        elif speed is None and steady and first_piece is not None and seconds - first_piece > _SHORTEST_SPAN:
            speed = (tokens_out - 1) / (seconds - first_piece)
    return Timing(round(seconds, 4), first_token and round(first_token, 4), speed and round(speed, 2))
