"""From a setup as it was asked for to one that is ready to play: its server started, examined and identified."""

import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import msgspec

from playproof.agent.rules import RULES_VERSION
from playproof.errors import PlayproofError
from playproof.models.client import Client, connect
from playproof.models.doctor import Checkup, examine
from playproof.models.settings import read_api_key
from playproof.records import Failure, ServerInfo, Setup, TrialStarted
from playproof.records.folder import slug
from playproof.runner.bench import Bench, Command, Embedded, SetupSpec
from playproof.runner.task_info import describe_task
from playproof.runner.watcher import Watcher
from playproof.tasks import Task
from playproof.version import __version__


class Lane(msgspec.Struct, eq=False):
    """One URL that serves a setup."""

    url: str
    client: Client
    checkup: Checkup


class Entrant(msgspec.Struct, eq=False):
    spec: SetupSpec
    setup: Setup
    lanes: list[Lane]
    """Those that still answer."""


@asynccontextmanager
async def launched(spec: SetupSpec, bench: Bench, watcher: Watcher) -> AsyncIterator[tuple[str, ...]]:
    """Runs the setup's own server, if it has one, and gives the URLs to use."""
    launch = spec.launch
    if launch is None:
        yield spec.urls
        return
    name = spec.title or Path(launch.argv[0] if isinstance(launch, Command) else launch.model).stem
    log = bench.out / "logs" / f"{slug(name)}-{time.strftime('%Y%m%d-%H%M%S')}.log"
    log.parent.mkdir(exist_ok=True)
    watcher.on_status(f"Starting the server of {spec}; its log is {log}")
    if isinstance(launch, Command):
        from playproof.models.process import served_by

        key = read_api_key(spec.api_key_env)
        async with served_by(launch.argv, launch.url, log=log, timeout=launch.timeout, cwd=launch.folder, secret=key):
            yield spec.urls
    else:
        from playproof.models.embedded import embedded_server

        async with embedded_server(
            launch.model,
            ctx=launch.ctx,
            gpu_layers=launch.gpu_layers,
            chat_template=launch.chat_template,
            slots=bench.jobs or 1,
            log=log,
            on_status=watcher.on_status,
            on_notice=watcher.on_notice,
        ) as url:
            yield (url,)


async def admit(
    spec: SetupSpec, urls: tuple[str, ...], tasks: list[Task], bench: Bench, watcher: Watcher, stack: AsyncExitStack
) -> Entrant:
    """Goes on with the URLs that work, and raises if none does."""
    lanes, errors = [], []
    for url in urls:
        try:
            lanes.append(await _open_lane(spec, url, tasks, bench, watcher, stack))
        except PlayproofError as error:
            errors.append((url, error))
    if not lanes:
        raise errors[0][1]
    for url, problem in errors:
        watcher.on_notice(f"Going on without {url}: {problem}")
    setup = _identify(spec, lanes[0].checkup)
    for lane in lanes[1:]:
        other = _identify(spec, lane.checkup)
        if differing := [field for field in Setup.__struct_fields__ if getattr(setup, field) != getattr(other, field)]:
            what = ", ".join(f"{field} {getattr(setup, field)} and {getattr(other, field)}" for field in differing)
            raise PlayproofError(f"{lanes[0].url} and {lane.url} differ ({what}). Make each a setup of its own.")
    watcher.on_ready(setup, lanes[0].checkup)
    return Entrant(spec, setup, lanes)


async def still_answers(entrant: Entrant, lane: Lane, bench: Bench) -> bool:
    patience = msgspec.structs.replace(bench.patience, outage=0)
    try:
        async with connect(
            lane.url, entrant.spec.settings, api_key=read_api_key(entrant.spec.api_key_env), patience=patience
        ):
            return True
    except PlayproofError:
        return False


def trial_header(setup: Setup, task: Task, number: int, bench: Bench) -> TrialStarted:
    """Without what is known of the server, which depends on the URL that the trial is sent to."""
    first_seed = int(setup.sampling.get("seed", 1))
    return TrialStarted(
        setup=setup,
        task=describe_task(task),
        number=number,
        budget=bench.budget,
        rules=RULES_VERSION,
        playproof=__version__,
        server=ServerInfo(),
        seed=(first_seed + number - 1) % 2**31,
        reset_failed=bench.reset_failed and setup.build == "cumulative" and len(task.phases) > 1,
    )


async def _open_lane(
    spec: SetupSpec, url: str, tasks: list[Task], bench: Bench, watcher: Watcher, stack: AsyncExitStack
) -> Lane:
    def on_retry(failure: Failure, wait: float) -> None:
        watcher.on_status(f"Waiting for {url}: {failure.message}")

    key = read_api_key(spec.api_key_env)
    # The user's seed is that of trial 1. Sent with every trial, it would make them all the same.
    sampling = {name: value for name, value in spec.settings.sampling.items() if name != "seed"}
    settings = msgspec.structs.replace(spec.settings, sampling=sampling)
    connection = connect(url, settings, api_key=key, patience=bench.patience, on_retry=on_retry)
    client = await stack.enter_async_context(connection)
    checkup = await examine(
        client,
        native_tools=spec.protocol == "native",
        needed_context=max(task.min_context for task in tasks),
        probe=bench.probe,
        on_step=lambda step: watcher.on_status(f"Checking {spec}: {step}"),
        on_retry=on_retry,
    )
    if checkup.fatal:
        fitting = [task.name for task in tasks if task.min_context <= (checkup.server.context or 0)]
        hint = f" The window is enough for --task {' --task '.join(fitting)}." if 0 < len(fitting) < len(tasks) else ""
        raise PlayproofError(" ".join(map(str, checkup.fatal)) + hint)
    return Lane(url, client, checkup)


def _identify(spec: SetupSpec, checkup: Checkup) -> Setup:
    server = checkup.server
    labels = dict(spec.labels)
    if isinstance(spec.launch, Embedded) and (template := spec.launch.chat_template):
        # Another template makes another setup of the same weights.
        content = "\n".join(template.read_text(encoding="utf-8-sig").splitlines())
        labels.setdefault("template", f"{template.stem}-{hashlib.sha256(content.encode()).hexdigest()[:6]}")
    return Setup(
        model=server.model,
        weights=server.weights,
        quantisation=server.quantisation,
        runtime=server.runtime,
        context=server.context,
        mode=spec.settings.mode,
        sampling=dict(sorted(spec.settings.sampling.items())),
        labels=labels,
        protocol=spec.protocol,
        agent=spec.agent,
        build=spec.build,
        scripted=server.script or "",
        title=spec.title,
    )
