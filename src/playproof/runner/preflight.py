"""Everything that can be refused before a server is started or asked."""

from playproof.agent.loop import play
from playproof.agent.outside.template import AgentTemplate
from playproof.agent.session import Agent
from playproof.errors import UsageError
from playproof.models.embedded import check_embedded
from playproof.models.settings import read_api_key
from playproof.runner.bench import Bench, Embedded
from playproof.tasks import Task, load_task


def load_tasks(bench: Bench) -> list[Task]:
    tasks: dict[str, Task] = {}
    for task in map(load_task, bench.tasks):
        if tasks.setdefault(task.name, task).content_hash != task.content_hash:
            raise UsageError(f"Two different tasks are called {task.name}. Rename the folder of one.")
    if not bench.cluster and any(task.workspace == "shell" for task in tasks.values()):
        from playproof.sandbox import check_sandbox

        check_sandbox()
    return list(tasks.values())


def check_setups(bench: Bench, tasks: list[Task]) -> None:
    for spec in bench.setups:
        read_api_key(spec.api_key_env)
        if isinstance(spec.launch, Embedded):
            check_embedded(spec.launch.model, spec.launch.chat_template)
        if spec.agent == "builtin":
            continue
        if apps := [task.name for task in tasks if task.workspace == "app"]:
            raise UsageError(
                f"The agent {spec.agent} works in a terminal, so it can't do {apps[0]}. Use --task sokoban."
            )
        if spec.protocol == "text":
            raise UsageError(f"--protocol text is for the built-in agent. Leave it out with the agent {spec.agent}.")


def load_agents(bench: Bench) -> dict[str, Agent]:
    names = () if bench.cluster else {spec.agent for spec in bench.setups}
    return {name: load_agent(name, bench.agents) for name in names}


def load_agent(name: str, templates: dict[str, AgentTemplate]) -> Agent:
    if name == "builtin":
        return play
    from playproof.agent.outside import agent

    return agent.load_agent(name, templates)
