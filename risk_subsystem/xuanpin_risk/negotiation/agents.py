"""The three AutoGen agents. Each keeps its own side of the conversation and leaves the rules to plain functions."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import BaseChatMessage, StopMessage, StructuredMessage
from autogen_core import CancellationToken

from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.handoff import Calculator, Case
from xuanpin_risk.assessment.audit import audit, describe_strikes
from xuanpin_risk.assessment.weighing import describe_hazards
from xuanpin_risk.negotiation.advisor import ModelAdvisor, NoAdvice
from xuanpin_risk.negotiation.messages import Audit, Proposal, Ruling, Speech
from xuanpin_risk.negotiation.outcome import runner_up
from xuanpin_risk.negotiation.proposing import describe_choice, following, opening
from xuanpin_risk.negotiation.ruling import Pricer
from xuanpin_risk.negotiation.threads import within

T = TypeVar("T", bound=Contract)


class Negotiator(BaseChatAgent):
    """Remembers the latest message of each type, and answers with one of its own."""

    speaks: ClassVar[Any]

    def __init__(self, policy: CrisisPolicy) -> None:
        super().__init__(type(self).__name__, type(self).__doc__ or "")
        self.policy = policy
        self.failure: Exception | None = None
        self._latest: dict[type, Any] = {}

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return (self.speaks, StopMessage)

    async def on_messages(self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken) -> Response:
        self._latest |= {type(m.content): m.content for m in messages if isinstance(m, StructuredMessage)}
        try:
            speech = await self.speak()
        except Exception as error:
            # AutoGen would flatten it into a RuntimeError's text. The team reads it from here instead.
            self.failure = error
            return Response(chat_message=StopMessage(source=self.name, content=type(error).__name__))
        self._latest[type(speech)] = speech
        return Response(chat_message=self.speaks(source=self.name, content=speech))

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        raise NotImplementedError("a team is built for one case")

    def latest(self, kind: type[T]) -> T:
        message: T = self._latest[kind]
        return message

    def has_heard(self, kind: type[Contract]) -> bool:
        return kind in self._latest

    @abstractmethod
    async def speak(self) -> Speech: ...


class RiskReevaluator(Negotiator):
    """Puts courses forward, each round's following from the answers to the last, and chooses one."""

    speaks = StructuredMessage[Proposal]

    def __init__(self, policy: CrisisPolicy, advisor: ModelAdvisor | None) -> None:
        super().__init__(policy)
        self._advisor = advisor

    async def speak(self) -> Proposal:
        case = self.latest(Case)
        if not self.has_heard(Ruling):
            return opening(case, self.policy)
        ruling = self.latest(Ruling)
        if proposal := following(case, ruling, self.policy):
            return proposal if proposal.round <= self.policy.negotiation_rounds else Proposal(round=ruling.round)
        chosen = ruling.ranked[0]
        says: list[Remark] = []
        model_says: list[Remark] = []
        if self._advisor:
            try:
                chosen = await self._advisor.choose(case, ruling)
                model_says.append(remark("crisis.model_chose_course", course=chosen.label))
            except NoAdvice as no_advice:
                says.append(no_advice.remark)
        says.append(describe_choice(chosen, runner_up(chosen, ruling.ranked)))
        return Proposal(round=ruling.round, chosen=chosen, says=tuple(says), model_says=tuple(model_says))


class EvidenceAuditor(Negotiator):
    """Strikes the notes that do not hold."""

    speaks = StructuredMessage[Audit]

    def __init__(self, policy: CrisisPolicy, advisor: ModelAdvisor | None) -> None:
        super().__init__(policy)
        self._advisor = advisor

    async def speak(self) -> Audit:
        case, proposal = self.latest(Case), self.latest(Proposal)
        if self.has_heard(Audit):
            return Audit(round=proposal.round, strikes=self.latest(Audit).strikes)
        strikes = list(audit(case))
        says = list(describe_strikes(strikes))
        left = len(case.notes) - len(strikes)
        says.append(remark("crisis.audit_holds", count=left) if case.notes else remark("crisis.audit_no_notes"))
        says += describe_hazards(case, strikes, self.policy)
        model_says: list[Remark] = []
        if self._advisor:
            try:
                challenged, model_says = await self._advisor.challenge(case, strikes)
                strikes += challenged
            except NoAdvice as no_advice:
                says.append(no_advice.remark)
        return Audit(round=proposal.round, strikes=tuple(strikes), says=tuple(says), model_says=tuple(model_says))


class ProfitCalculatorProxy(Negotiator):
    """Prices each course with the backbone's calculator, or names the limit that forbids it."""

    speaks = StructuredMessage[Ruling]

    def __init__(self, policy: CrisisPolicy, calculator: Calculator, deadline: Deadline) -> None:
        super().__init__(policy)
        self._calculator = calculator
        self._deadline = deadline
        self._pricer: Pricer | None = None

    async def speak(self) -> Ruling:
        pricer = self._pricer or Pricer(self.latest(Case), self.latest(Audit), self._calculator, self.policy)
        self._pricer = pricer
        return await within(self._deadline, lambda: pricer.rule(self.latest(Proposal)))
