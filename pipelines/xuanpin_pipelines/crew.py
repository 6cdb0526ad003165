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
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, cast

from crewai import Crew, Process, Task
from crewai.agents.agent_builder.base_agent import BaseAgent
from crewai.events import crewai_event_bus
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
_WITHOUT_LISTENERS = ExitStack()
_WITHOUT_LISTENERS.enter_context(crewai_event_bus.scoped_handlers())

# Without its optional cache, CrewAI's store of attachments answers None to everything, yet starts an event loop for
# each answer, eleven times a crew. That takes a tenth of a product's CPU.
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

    perform: Callable[[], Contract] = Field(exclude=True)
    # Crew and Task read these, though BaseAgent does not declare them.
    function_calling_llm: Any = None
    step_callback: Any = None
    last_messages: list[Any] = Field(default_factory=list)

    def execute_task(self, task: Any, context: str | None = None, tools: Any = None) -> Any:
        return _Handed(findings=self.perform())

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


def run_crew(stages: Stages, deadline: Deadline, observe: Observer = nullcontext) -> Report:
    def task(work: Callable[..., Contract], goal: str, gives: type[Contract], *needs: Task) -> Task:
        name = work.__name__

        def perform() -> Contract:
            deadline.check()
            with observe(name):
                result = work(*map(_findings_of, needs))
            if not isinstance(result, gives):
                raise TypeError(f"the {name} stage gave {type(result).__name__}, not {gives.__name__}")
            return result

        # Descriptions are constant and kickoff has no inputs, so braces in a title never meet a placeholder.
        agent = StageAgent(role=name, goal=goal, backstory=goal, perform=perform)
        return Task(
            name=name,
            description=goal,
            expected_output=gives.__name__,
            output_pydantic=_Handed,
            agent=agent,
            context=list(needs),
        )

    scrape = task(stages.scrape, "Gather the product's Amazon figures", ListingFindings)
    trends = task(stages.trends, "Judge demand in each market", TrendFindings, scrape)
    sentiment = task(stages.sentiment, "Read the word of mouth on Xiaohongshu", SentimentFindings, scrape)
    profit = task(stages.profit, "Price the product on each rate card", ProfitFindings, scrape, trends, sentiment)
    report = task(stages.report, "Rate the product and give a verdict", Report, scrape, trends, sentiment, profit)
    tasks = [scrape, trends, sentiment, profit, report]
    agents = [task.agent for task in tasks if task.agent]
    crew = _Backbone(agents=agents, tasks=tasks, process=Process.sequential, tracing=False, verbose=False)
    crew.kickoff()
    return cast(Report, _findings_of(report))
