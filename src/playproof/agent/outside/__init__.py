"""Terminal agents of others, run wholly in the sandbox.

The agent brings the system prompt and the tools, and runs the calls. The loop that plays with our own tools keeps the
conversation and asks the model, so budgets, blame, records and resuming are the same for every agent.
"""
