"""The CrewAI backbone: one fresh sequential crew a product. A shared crew would mix products up without an error."""

# ruff: noqa: E402
import os
import tempfile

from crewai_core import settings as _crewai_settings
from crewai_core.token_manager import TokenManager

# CrewAI reads these when it is imported. It would otherwise report home, and load any .env file that it finds.
os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_TRACING_ENABLED="false",
    CREWAI_DISABLE_VERSION_CHECK="true",
    PYTHON_DOTENV_DISABLED="true",
    CREWAI_STORAGE_DIR=tempfile.gettempdir(),  # Nothing is stored, but the folder would be made in HOME.
)
# It would also keep settings and a key for its cloud in HOME, which a service may be unable to write. Changing HOME
# for the import would mislead other threads, such as the one that opens the browser.
_crewai_settings.get_writable_config_path = lambda: None
TokenManager._read_secure_file = lambda *_: None  # type: ignore[method-assign]
TokenManager._atomic_create_secure_file = lambda *_: True  # type: ignore[method-assign]

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, cast

from crewai import Crew, Process, Task
from crewai import task as _crewai_task
from crewai.agents.agent_builder.base_agent import BaseAgent
from crewai.events import crewai_event_bus
from crewai.types.usage_metrics import UsageMetrics
from crewai.utilities import file_store
from pydantic import BaseModel, Field, PrivateAttr

from xuanpin_contracts.base import Contract
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.decision import ProfitFindings
from xuanpin_contracts.demand import ListingFindings, TrendFindings
from xuanpin_contracts.report import Report
from xuanpin_contracts.sentiment import SentimentFindings
from xuanpin_pipelines.stages import Stages

Observer = Callable[[str], AbstractContextManager[object]]
"""Wraps each stage, by name, to time or trace it."""

# CrewAI's own listeners only print and trace. Left on, they take ten threads and keep some crews in memory for good.
# With nobody listening, events need not be made or recorded either.
crewai_event_bus.emit = lambda *_: None  # type: ignore[method-assign]
for _event in ("TaskStartedEvent", "TaskCompletedEvent"):
    setattr(_crewai_task, _event, dict)

# Without its optional cache, CrewAI's store of attachments answers None to everything, yet starts an event loop for
# each answer, several times a crew.
if file_store._file_store is None:
    file_store._run_sync = lambda coro: coro.close()  # type: ignore[assignment, return-value]


class _Handed(BaseModel):
    """A stage's findings, on their way to later tasks. CrewAI would otherwise write each as JSON that nothing reads."""

    findings: Contract = Field(exclude=True)


def _findings_of(task: Task) -> Contract:
    assert task.output
    return cast(_Handed, task.output.pydantic).findings


class StageAgent(BaseAgent):
    """An agent whose work is a typed function of the tasks in its task's context."""

    gives: type[Contract] = Field(exclude=True)
    perform: Callable[..., Contract] | None = Field(None, exclude=True)
    # Crew and Task read these, though BaseAgent does not declare them.
    function_calling_llm: Any = None
    step_callback: Any = None
    last_messages: list[Any] = Field(default_factory=list)

    def execute_task(self, task: Any, context: str | None = None, tools: Any = None) -> Any:
        assert self.perform
        findings = self.perform(self.role, *map(_findings_of, task.context))
        if not isinstance(findings, self.gives):
            raise TypeError(f"the {self.role} stage gave {type(findings).__name__}, not {self.gives.__name__}")
        return _Handed(findings=findings)

    async def aexecute_task(self, task: Any, context: str | None = None, tools: Any = None) -> Any:
        return self.execute_task(task)

    def create_agent_executor(self, tools: Any = None) -> None:
        """There is no tool loop to run."""

    def get_delegation_tools(self, agents: Any) -> list[Any]:
        return []

    def get_platform_tools(self, apps: Any) -> list[Any]:
        return []

    def get_mcp_tools(self, mcps: Any) -> list[Any]:
        return []


class _NoReplayLog:
    def update(self, *_: object) -> None: ...
    def reset(self) -> None: ...


class _Backbone(Crew):
    # A stock crew rewrites one SQLite replay log at each kickoff, under a file lock, and has no switch for it.
    _task_output_handler: Any = PrivateAttr(default_factory=_NoReplayLog)

    def calculate_usage_metrics(self) -> UsageMetrics:
        """No stage calls a model, so there are no tokens to add up."""
        return UsageMetrics()

    @property
    def key(self) -> str:
        """A stock crew hashes its agents and tasks at each kickoff, and ours are always the same."""
        return "backbone"

    def _prepare_tools(self, agent: Any, task: Any, tools: Any) -> list[Any]:
        return []


def _task(stage: str, goal: str, gives: type[Contract], *needs: Task) -> Task:
    # Descriptions are constant and kickoff has no inputs, so braces in a title never meet a placeholder.
    return Task(
        name=stage,
        description=goal,
        expected_output=gives.__name__,
        output_pydantic=_Handed,
        agent=StageAgent(role=stage, goal=goal, backstory=goal, gives=gives),
        context=list(needs),
    )


def _pattern() -> Crew:
    scrape = _task("scrape", "Gather the product's Amazon figures", ListingFindings)
    trends = _task("trends", "Judge demand in each market", TrendFindings, scrape)
    sentiment = _task("sentiment", "Read the word of mouth on Xiaohongshu", SentimentFindings, scrape)
    profit = _task("profit", "Price the product on each rate card", ProfitFindings, scrape, trends, sentiment)
    report = _task("report", "Rate the product and give a verdict", Report, scrape, trends, sentiment, profit)
    tasks = [scrape, trends, sentiment, profit, report]
    agents = [task.agent for task in tasks if task.agent]
    return _Backbone(agents=agents, tasks=tasks, process=Process.sequential, tracing=False, verbose=False)


_PATTERN = _pattern()
"""Never kicked off. Validating a crew costs as much as running it, so each report takes a copy of this one."""


def run_crew(stages: Stages, deadline: Deadline, observe: Observer = nullcontext) -> Report:
    def perform(stage: str, *needs: Contract) -> Any:
        deadline.check()
        with observe(stage):
            return getattr(stages, stage)(*needs)

    agents = [agent.model_copy(update={"perform": perform}) for agent in _PATTERN.agents]
    tasks: dict[str | None, Task] = {}
    for task, agent in zip(_PATTERN.tasks, agents, strict=True):
        needs = [tasks[earlier.name] for earlier in cast(list[Task], task.context)]
        tasks[task.name] = task.model_copy(update={"agent": agent, "context": needs, "processed_by_agents": set()})
    try:
        _PATTERN.model_copy(update={"agents": agents, "tasks": list(tasks.values())}).kickoff()
    finally:
        for agent in agents:
            agent.crew = None  # In this circle, the report and its evidence would wait for the garbage collector.
    return cast(Report, _findings_of(tasks["report"]))
