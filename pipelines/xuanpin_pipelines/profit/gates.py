"""Stops before stars: whether a product may be sent to, and sold in, each market."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from xuanpin_contracts.base import Market, Remark, remark
from xuanpin_contracts.decision import Gate
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.profit.gate_rules import GoodsRule, ParcelLimit
from xuanpin_pipelines.profit.goods import Kind, Kinds
from xuanpin_pipelines.profit.inputs import packed_grams, packed_size
from xuanpin_pipelines.profit.terms import Terms

Outcome = tuple[Literal["passed", "blocked", "unchecked"], Remark]
BANNED = "banned"


def check_gates(
    product: Candidate, listing: Listing | None, markets: Mapping[Market, Sequence[str]], kinds: Kinds, terms: Terms
) -> tuple[Gate, ...]:
    """For each market, given with its cards: the bans and the rules that concern these goods, then the parcel limit."""
    rules, known = terms.gates, terms.goods.kinds
    gates = []

    def add(
        name: str,
        outcome: Outcome,
        rule: Kind | GoodsRule | ParcelLimit | None,
        kind: str = "",
        may_hold: bool = False,
        cards: tuple[str, ...] = (),
    ) -> None:
        status, detail = outcome
        if (word := kinds.get(kind)) and status != "passed":
            detail = remark("profit.named_like", word=word, kind=kind, need=detail)
        holds = may_hold and status == "unchecked"
        as_of = (rule and rule.as_of) or (terms.goods if name == BANNED else rules).as_of
        gates.append(
            Gate(
                market=market,
                rule=name,
                status=status,
                detail=detail,
                source=rule.source if rule else "",
                as_of=as_of,
                holds=holds,
                suspected=kind if word and (holds or status == "blocked") else None,
                cards=cards,
            )
        )

    for market, its_cards in markets.items():
        bans = [kind for kind in kinds if kind in known and _bears_on(known[kind], market, its_cards)]
        for kind in bans:
            ban = known[kind]
            refusing = tuple(card for card in its_cards if card in ban.refused_by)
            if ban.refused_by and len(refusing) < len(its_cards):
                doubt = remark("profit.refused_by", cards=refusing or ban.refused_by)
                add(BANNED, ("unchecked", doubt), ban, kind, may_hold=market in ban.banned_in, cards=refusing)
            else:
                add(BANNED, _check_ban(kind, ban, confirmed=kinds[kind] is None), ban, kind, may_hold=True)
        concerned = [rule for rule in rules.rules if market in rule.markets and not kinds.keys().isdisjoint(rule.goods)]
        for rule in concerned:
            kind = min((kind for kind in rule.goods if kind in kinds), key=lambda kind: kinds[kind] is not None)
            outcome = _check_goods(product, rule, confirmed=kinds[kind] is None)
            add(rule.name, outcome, rule, kind, may_hold=rule.blocks and bool(rule.certificates or rule.source))
        if not bans and not concerned:
            add("goods", _no_rule(product), None)
        if limit := rules.parcels.get(market):
            add("parcel", _check_parcel(product, listing, limit), limit)
    return tuple(gates)


def gate_warnings(gates: Iterable[Gate]) -> list[Remark]:
    """One warning for each doubt or bar, naming all the markets that share it. Mere gaps are left to `missing`."""
    shared: dict[str, list[Gate]] = {}
    for gate in gates:
        if gate.status != "passed" and not gate.is_a_mere_gap:
            shared.setdefault(f"{gate.rule} {gate.status} {gate.detail.code} {gate.detail.params}", []).append(gate)
    return [
        remark(
            "profit.gate_blocked" if alike[0].status == "blocked" else "profit.gate_doubt",
            markets=[gate.market for gate in alike],
            rule=alike[0].rule,
            detail=alike[0].detail,
        )
        for alike in shared.values()
    ]


def _bears_on(ban: Kind, market: Market, cards: Sequence[str]) -> bool:
    return market in ban.banned_in or any(card in ban.refused_by for card in cards)


def _check_ban(name: str, kind: Kind, *, confirmed: bool) -> Outcome:
    if not kind.source:
        return "unchecked", remark("profit.likely_banned")
    return "blocked", remark("profit.banned_kind", kind=name) if confirmed else remark("profit.banned")


def _no_rule(product: Candidate) -> Outcome:
    if product.goods:
        return "passed", remark("profit.no_rule_applies")
    return "unchecked", remark("profit.goods_unknown")


def _check_goods(product: Candidate, rule: GoodsRule, *, confirmed: bool) -> Outcome:
    if rule.is_met_by(product.certificates):
        return "passed", remark("profit.certificate_held", certificate=rule.certificates[0])
    need = (
        remark("profit.needs_certificate", certificate=rule.certificates[0])
        if rule.certificates
        else remark("profit.needs_carrier")
    )
    if not rule.source:
        need = remark("profit.unsourced", need=need)
    return "blocked" if confirmed and rule.source and rule.blocks else "unchecked", need


def _check_parcel(product: Candidate, listing: Listing | None, limit: ParcelLimit) -> Outcome:
    grams, size = packed_grams(product, listing), packed_size(product, listing)
    if grams and grams > limit.max_kg * 1000:
        code = "profit.too_heavy" if product.weight_g else "profit.listed_too_heavy"
        return "blocked" if limit.source else "unchecked", remark(code, grams=grams, max_kg=limit.max_kg)
    if size and (excess := _excess_size(size, limit)):
        # Amazon's box says little about how the seller would pack the same goods.
        if product.size_cm is None:
            return "unchecked", remark("profit.listed_size", excess=excess)
        return "blocked" if limit.source else "unchecked", excess
    if grams is None:
        return "unchecked", remark("profit.weight_unknown")
    return "passed", remark("profit.parcel_fits" if size else "profit.weight_fits", max_kg=limit.max_kg)


def _excess_size(size: tuple[float, float, float], limit: ParcelLimit) -> Remark | None:
    if limit.max_side_cm and max(size) > limit.max_side_cm:
        return remark("profit.too_long", cm=max(size), max_cm=limit.max_side_cm)
    if limit.max_three_sides_cm and sum(size) > limit.max_three_sides_cm:
        return remark("profit.too_bulky", cm=sum(size), max_cm=limit.max_three_sides_cm)
    return None
