"""Trials on Dask workers. Each event goes back to this process, the folder's one writer, before its trial goes on.

So workers need no shared disk, and when Dask moves a lost worker's trial, the next worker resumes it from the records.
"""

import asyncio
import tempfile
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec

from playproof.agent.outside.template import AgentTemplate
from playproof.agent.phases import Player, play_trial
from playproof.errors import PlayproofError, UsageError
from playproof.models.client import connect
from playproof.models.settings import Patience, Settings, read_api_key
from playproof.records import Journal, RecordingError, Trial, TrialEnded
from playproof.records.journal import decode_event, parse_trial
from playproof.runner.bench import Bench
from playproof.runner.entrants import Lane
from playproof.runner.preflight import load_agent
from playproof.runner.schedule import Job
from playproof.tasks import Task, load_task
from playproof.tasks.files import files_under
from playproof.version import __version__

try:
    import distributed
except ModuleNotFoundError:
    raise UsageError("--cluster needs Dask. In Playproof's folder, run: pip install '.[cluster]'") from None

CONNECT_SECONDS = 10
RECEIPT_SECONDS = 60
"""A worker gives its trial up when an event is not confirmed in this time: the run was stopped."""

dask: Any = distributed


class Order(msgspec.Struct):
    """What a worker needs besides the records. It reads the API key from its own environment."""

    channel: str
    playproof: str
    url: str
    settings: Settings
    patience: Patience
    api_key_env: str | None
    agents: dict[str, AgentTemplate]
    task_files: dict[str, bytes]
    """Of a user's own task."""


class Cluster:
    def __init__(self, client: Any, workers: int, bench: Bench) -> None:
        self.workers = workers
        self._client = client
        self._bench = bench

    async def play(self, job: Job, lane: Lane, journal: Journal) -> None:
        spec, folder = job.entrant.spec, job.task.folder
        own_files = files_under(folder) if journal.trial.task.path else []
        order = Order(
            channel=f"playproof-{uuid.uuid4().hex}",
            playproof=__version__,
            url=lane.url,
            settings=lane.client.settings,
            patience=self._bench.patience,
            api_key_env=spec.api_key_env,
            agents=self._bench.agents,
            task_files={path.relative_to(folder).as_posix(): path.read_bytes() for path in own_files},
        )
        inbox = await dask.Queue(order.channel, self._client)
        work = asyncio.ensure_future(self._client.submit(play_order, msgspec.json.encode(order), key=order.channel))
        relay = asyncio.create_task(self._relay(inbox, journal))
        try:
            await asyncio.wait([work, relay], return_when=asyncio.FIRST_COMPLETED)
            if relay.done() and isinstance(relay.exception(), RecordingError):
                await relay
            if journal.trial.ended is None:
                error = (relay if relay.done() else work).exception()
                journal.append(TrialEnded("setup_error", lane.client.redact(f"The cluster failed: {error}")))
        finally:
            work.cancel()
            relay.cancel()
            await asyncio.gather(work, relay, return_exceptions=True)

    async def _relay(self, inbox: Any, journal: Journal) -> None:
        """A worker says hello with an empty line. From then on it alone is heard, even if the one before lives on."""
        assert journal.trial.path
        receipts = None
        while journal.trial.ended is None:
            sender, line = await inbox.get()
            if not line:
                receipts = await dask.Queue(sender, self._client)
                await receipts.put(journal.trial.path.read_bytes())
            elif receipts and sender == receipts.name:
                journal.append(decode_event(line))
                await receipts.put(b"")


@asynccontextmanager
async def open_cluster(address: str, bench: Bench) -> AsyncIterator[Cluster]:
    try:
        client = await dask.Client(address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise PlayproofError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from None
    async with client:
        try:
            await client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise PlayproofError(f"The cluster has no worker. Start one with `dask worker {address}`.") from None
        yield Cluster(client, len(await client.nthreads()), bench)


def play_order(encoded: bytes) -> None:
    """Runs on a worker."""
    order = msgspec.json.decode(encoded, type=Order)
    if order.playproof != __version__:
        raise PlayproofError(f"A worker has Playproof {__version__}. Install {order.playproof} on every worker.")
    client = dask.get_client()
    inbox, receipts = dask.Queue(order.channel, client), dask.Queue(f"{order.channel}-{uuid.uuid4().hex}", client)

    def send(line: bytes) -> bytes:
        inbox.put((receipts.name, line))
        try:
            return bytes(receipts.get(timeout=RECEIPT_SECONDS))
        except TimeoutError:
            raise RecordingError("The run stopped confirming this worker's events.") from None

    trial = parse_trial(send(b""))
    assert trial
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(_play(order, _unpack_task(order, trial, Path(scratch)), Journal(trial, send)))


def _unpack_task(order: Order, trial: Trial, scratch: Path) -> Task:
    folder = scratch / trial.task.name
    for name, content in order.task_files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    task = load_task(folder if order.task_files else trial.task.name, trial.task.variant)
    if task.content_hash != trial.task.content_hash:
        raise PlayproofError(
            f"A worker has another version of {task.name}. Install the same Playproof on every worker."
        )
    return task


async def _play(order: Order, task: Task, journal: Journal) -> None:
    agent = load_agent(journal.trial.setup.agent, order.agents)
    key = read_api_key(order.api_key_env)
    async with connect(order.url, order.settings, api_key=key, patience=order.patience) as client:
        await play_trial(task, journal, Player(client, agent))
