"""The AutoGen team. It is built afresh for each case and runs no code of a model's."""

import asyncio
from collections.abc import Sequence

from autogen_agentchat.conditions import FunctionalTermination, StopMessageTermination
from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage, StructuredMessage
from autogen_agentchat.teams import RoundRobinGroupChat

from xuanpin_contracts.crisis import CrisisPolicy, Usage
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime
from xuanpin_contracts.handoff import Calculator, Case, Message, autogen_to_crew, receive
from xuanpin_contracts.model import ChatModel
from xuanpin_risk.negotiation.advisor import ModelAdvisor
from xuanpin_risk.negotiation.agents import EvidenceAuditor, Negotiator, ProfitCalculatorProxy, RiskReevaluator
from xuanpin_risk.negotiation.messages import Proposal, Speech
from xuanpin_risk.negotiation.outcome import conclude

_OPENING = StructuredMessage[Case]
"""Held here, or the class would be collected and built again for a later case."""


def negotiate(
    message: Message, calculator: Calculator, policy: CrisisPolicy, model: ChatModel | None = None
) -> Message:
    """A sealed `Case` in, a sealed `Adjustment` out. Blocks, so call it from outside any event loop."""
    case = receive(message, Case)
    advisor = ModelAdvisor(model, policy) if model else None
    agents = [
        RiskReevaluator(policy, advisor),
        EvidenceAuditor(policy, advisor),
        ProfitCalculatorProxy(policy, calculator, Deadline(policy.negotiation_seconds)),
    ]
    conversation = asyncio.run(_converse(case, agents, policy.negotiation_rounds))
    for agent in agents:
        if agent.failure and not isinstance(agent.failure, OutOfTime):
            raise agent.failure
    return autogen_to_crew(conclude(case, conversation, policy, model.usage if model else Usage()))


async def _converse(case: Case, agents: Sequence[Negotiator], rounds: int) -> list[tuple[str, Speech]]:
    def ended(messages: Sequence[BaseAgentEvent | BaseChatMessage]) -> bool:
        return any(isinstance(speech, Proposal) and not speech.courses for _, speech in _speeches(messages))

    team = RoundRobinGroupChat(
        list(agents),
        termination_condition=FunctionalTermination(ended) | StopMessageTermination(),
        max_turns=rounds * len(agents) + 1,
        custom_message_types=[_OPENING, *(agent.speaks for agent in agents)],
    )
    result = await team.run(task=_OPENING(source="backbone", content=case))
    return _speeches(result.messages)


def _speeches(messages: Sequence[BaseAgentEvent | BaseChatMessage]) -> list[tuple[str, Speech]]:
    return [
        (m.source, m.content) for m in messages if isinstance(m, StructuredMessage) and isinstance(m.content, Speech)
    ]
