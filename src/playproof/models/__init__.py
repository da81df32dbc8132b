"""The chat client, and what each model server does."""
