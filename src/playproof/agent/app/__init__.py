"""The workspace of a game: one SC# file and six tools."""
