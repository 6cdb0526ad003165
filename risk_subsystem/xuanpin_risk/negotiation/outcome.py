"""A finished conversation, made into the adjustment that the backbone applies."""

from collections.abc import Iterator, Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Adjustment, CrisisPolicy, Turn, Usage
from xuanpin_contracts.handoff import Case
from xuanpin_risk.assessment.actions import in_order, required_actions
from xuanpin_risk.assessment.grading import GRADES
from xuanpin_risk.assessment.judgement import required
from xuanpin_risk.assessment.weighing import weigh
from xuanpin_risk.negotiation.messages import Proposal, Ruling, Speech


def conclude(case: Case, conversation: Sequence[tuple[str, Speech]], policy: CrisisPolicy, usage: Usage) -> Adjustment:
    proposals = [speech for _, speech in conversation if isinstance(speech, Proposal)]
    rulings = [speech for _, speech in conversation if isinstance(speech, Ruling)]
    agreed = bool(rulings) and rulings[-1].accepted
    proposal = proposals[-1] if agreed else _most_cautious(case, proposals[: len(rulings)] or proposals, policy)
    judged = required(case, proposal.weighing, proposal.strikes, policy)
    evidence = list(judged.evidence)
    transcript = [turn for speaker, speech in conversation for turn in _turns(speaker, speech)]
    if not agreed:
        closing = _no_agreement(proposal, out_of_time=len(rulings) < len(proposals))
        evidence.append(closing)
        transcript.append(Turn(speaker=conversation[0][0], round=proposals[-1].round, says=(closing,)))
    terms = {"actions": proposal.actions, "discount": proposal.discount, "agreed": agreed, "usage": usage}
    return judged.model_copy(update=terms | {"evidence": tuple(evidence), "transcript": tuple(transcript)})


def _most_cautious(case: Case, proposals: Sequence[Proposal], policy: CrisisPolicy) -> Proposal:
    """Even without agreement the hard limits hold: the assumed rise, the required actions, no unapproved discount."""
    proposal = max(
        proposals, key=lambda p: (GRADES.index(p.weighing.severity), p.weighing.negative_ratio or 0, p.round)
    )
    weighing = weigh(case, proposal.strikes, policy, policy.max_assumed_rise)
    actions = in_order(action for action in (*proposal.actions, *required_actions(weighing)) if action != "discount")
    return proposal.model_copy(update={"weighing": weighing, "actions": actions, "discount": None})


def _no_agreement(proposal: Proposal, out_of_time: bool) -> Remark:
    code = "crisis.out_of_time" if out_of_time else "crisis.out_of_rounds"
    return remark(code, round=proposal.round, actions=proposal.actions)


def _turns(speaker: str, speech: Speech) -> Iterator[Turn]:
    """A model's choice comes before the proposal that is built on it, and its challenges after the rules' audit."""
    own = Turn(speaker=speaker, round=speech.round, says=speech.says)
    models = Turn(speaker=speaker, round=speech.round, says=speech.model_says, by_model=True)
    return (turn for turn in ((models, own) if isinstance(speech, Proposal) else (own, models)) if turn.says)
