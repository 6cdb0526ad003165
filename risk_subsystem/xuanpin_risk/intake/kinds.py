"""The kinds of crisis that a sentence tells of, beyond complaints, and whether it may tell of more than was read."""

import re
import unicodedata
from typing import Any

from xuanpin_contracts.crisis import CrisisEvent, Kind
from xuanpin_risk.intake.amounts import AMOUNT, value

_N = rf"(?P<n>{AMOUNT})[多余来几+]?"
_TAKEN_DOWN = (
    r"(?:taken|took|takes|pulled) (?:\w+ ){0,3}(?:down|off)"
    "|removed|deleted|deactivated|disabled|suspended|banned|blocked|frozen|froze|pulled|closed|shut down"
)
_OURS = "(?:listing|product|item|shop|store|account|sku|link)s?"
_TOLD: dict[Kind, str] = {
    "recall": "召回|(?:厂|供[应货]商|品牌方).{0,24}(?:停售|停止销售|[别不]要?再?卖|全部收回)"
    r"|\brecall(?:s|ed|ing)?\b(?! that)|\b(?:supplier|factory|manufacturer|maker).{0,40}stop selling",
    "delisting": "下架|[被制]下线|禁售|封店|封号|删链接?|(?:删除|删了|封了|屏蔽|冻结)了?(?:我们?的?)?(?:链接|商品|店)"
    "|把.{0,4}(?:链接|商品|产品|店铺?|账号)[都给]*(?:[下删封禁关][了掉]|[删移]除|冻结|屏蔽)"
    "|(?:链接|商品|产品|店铺?|账号|listing)[^、;。]{0,6}"
    "(?:[被给][^、;。]{0,8}(?:删|封|禁|冻结|屏蔽|移除|关|[干拿]掉|撤)|[删封禁][了掉])"
    r"|\b(?:de-?listed|delisting|unlisted|takedown|(?:pulled|removed|banned) it\b|(?:took|taken) it down"
    rf"|{_OURS} (?:(?:has|have|was|were|is|got|been|just|now) )*(?:{_TAKEN_DOWN})"
    rf"|(?:{_TAKEN_DOWN}) (?:(?:all|our|my|the|this) )+(?:\w+ )?{_OURS}|(?:took|taken) \w+ {_OURS} down)",
    "penalty": "[扣记计罚]了?.{0,4}分(?!钟)|罚款|处罚|被罚|违规|侵权|限流|降权|警告|知识产权"
    r"|\b(?:penal(?:ty|ties|i[sz]ed)|demerits?|fined|violations?|infring\w+|warn(?:ed|ing)"
    r"|(?:ip|trademark|copyright) \w+)",
    "returns": "退[货款回单]|退了|拒收|被退"
    r"|\b(?:return(?:s|ed|ing)?|refund(?:s|ed)?|(?:sent|came|coming) (?:\w+ )?back)\b",
}
_THREAT = re.compile(
    r"(?:可能|否则|不然|就要?|将[会被]?|要被|会被|面临|威胁|考虑|打算|准备)[^、;。]{0,5}$"
    r"|\b(?:may|might|could|will|would|threat\w*|risk|consider\w*|or)\b(?: \w+){0,3} $"
)
_POINTS = (rf"[扣记计罚]了?(?:店铺|我们)?{_N}个?(?:罚|惩罚|违规)?分", rf"{_N} (?:penalty |demerit |violation )?points?")
_PARCELS = "[单件个笔台只位名人]"
_RETURNS = (
    rf"{_N}{_PARCELS}(?:买家|客户|顾客|订单|人)?(?:都|已经?|要求?|申请了?|被|是|在|来)*"
    rf"(?:退|拒收)(?![货款回了来有的就]*{AMOUNT})",
    rf"(?:退[货款回]?|拒收)(?:申请|数量?|量|单|的|[了有就达到共来]|已经?|一共|突然"
    rf"|多)*{_N}(?:{_PARCELS}|(?=[、;。]|$))",
    rf"{_N} (?:out )?of (?:[a-z]+ ){{0,3}}\d+ (?:[a-z]+ ){{0,5}}(?:return|refund|back)",
    rf"{_N} (?:(?!bad|negative|complain|review|star|hour|day|week|month|and)[a-z]+ ){{0,4}}(?:return|refund|back\b)",
    rf"(?:returns|refunds)(?: ?: ?| (?:[a-z]+ ){{0,2}}(?:to|hit|at) ){_N}(?![%\d])",
)
_ORDERS = (
    rf"{_N}(?:{_PARCELS}|个?订单)+(?:[里中]|有|就|退了|、?其中)(?=.*?(?:{AMOUNT}))",
    rf"(?:[卖发出]出?了?|一共|总共){_N}{_PARCELS}",
    rf"(?:of|among|from|on|in) (?:(?:the|our|my|last|first) )*{_N}(?= (?:orders|units|sales"
    rf"|sold|parcels|shipped|buyers)|[,.]|$)",
    rf"(?:sold|shipped|out of) {_N}",
    rf"{_N} orders(?=,| and| with| this| last)",
)
_RETURN_RATE = re.compile(
    r"(?:退[货款]率|(?:return|refund) rate)(?:[^\d%、;。]{0,16}(?P<n>[\d.]+)%)+"
    r"|(?P<m>[\d.]+)%[^、;。,.]{0,24}(?:退|return|refund)"
)

# Words that often go with danger. They prove nothing, so they only keep a sentence from passing as minor.
_DOUBT = re.compile(
    r"[烧炸烟焦糊血伤疼痛肿痒疹吐晕毒癌霉虫噎呛咳熔融]|(?<!发)[烫漏](?![发掉寄装])|发烫"
    r"|[起着冒明]火|火[花星光苗灾]|[触漏放]电|电[到了]|麻了|鼓[包起了]|膨胀"
    r"|医|急诊|急救|icu|抢救|救护|住院|[去过]世|身亡|人命|出事|事故|危险|安全|过敏|不舒服|难受"
    r"|不适|拉肚|窒息|[吞误]|卡[喉嗓住]|刺鼻|[怪异臭]味"
    r"|[孩娃婴]|宝宝|老人|孕妇|[猫狗]|皮肤|眼睛|碎[片渣]|玻璃[渣碴]|超标|有害|不合格|异物|锋利"
    r"|警察?|消防|律师|起诉|法院|索赔|赔偿|海关|监管|工商|质检|抽检|药监|消协|12315|记者|媒体|曝光|热搜|新闻|假货"
    r"|\b(?:fire|flam|burn|smok|spark|explo|bl[eo]w\w* up|hot\b|heat|overheat|melt|scorch"
    r"|sw[eo]ll|bulg|puff|leak|shock|zap|tingl"
    r"|injur|hurt|harm|pain|blood|bleed|cuts?\b|wound|rash|itch|allerg|sick|ill\b|unwell|vomit"
    r"|dizz|faint|poison|toxic|mou?ld"
    r"|chok|swallow|breath|fume|chemical|sharp|shatter|shard|danger|safe|hazard|accident"
    r"|incident|hospital|doctor|clinic|ambulance"
    r"|emergency|er\b|icu|die[ds]\b(?! (?:after|in|within))|death|child|kid|baby|toddler"
    r"|infant|pregnan|dog|cat\b|skin|eyes?\b"
    r"|police|lawyer|legal|su(?:e|ed|ing)\b|lawsuit|court|customs|seiz|regulat|authorit"
    r"|inspect|fda|tisi|journalist|news|viral"
    r"|counterfeit)"
)
_HARMLESS = re.compile(
    r"吐槽|头疼的?是|心[疼痛]|伤[心脑]|焦[虑急点]|模糊|糊弄|烧钱|误[差会导解发]|[耽延]误"
    r"|安全感|痛点|医用|熊猫|天猫|[告预]警|警[告报]"
    r"|\b(?:burn-in|heat(?:ed)? (?:debate|argument)|price cuts?|cut (?:the |our )?prices?"
    r"|hot sell\w*|keeps? \w+ hot|painfully)"
)
_FEW_LETTERS = 6
_SURGE = re.compile(
    r"[很好许超巨太]多|不少|[一大]堆|大量|大批|一[片波]|[暴猛激飙][增涨升]|刷屏|骂惨|全是|都在"
    r"|越来越多|翻[倍了]|不断|接连"
    r"|\b(?:many|lots?|loads|tons|flood\w*|surg\w+|spik\w+|wave|pil\w+|pour\w+|everyone|keeps?"
    r"|doubl\w+|tripl\w+|bomb\w*|storm)\b"
)
_EVERYDAY = re.compile(
    r"包装|物流|快递|发货|颜色|色差|尺[寸码]|偏[大小]|价格|贵|客服|说明书|赠品|款式|做工|好看|丑"
    r"|\b(?:packag\w+|box|shipping|deliver\w+|courier|late|slow|colou?r|size|price\w*"
    r"|expensive|service|manual|instructions)\b"
)


def happenings(text: str) -> dict[str, Any]:
    """The event's fields that `plain` text gives. What is only threatened is for a person to judge."""
    kinds: list[Kind] = []
    for kind, pattern in _TOLD.items():
        for found in re.finditer(pattern, text):
            threatened = kind in ("recall", "delisting") and _THREAT.search(text[: found.start()])
            kinds.append("unclear" if threatened else kind)
    fields = {"kinds": tuple(kinds), "points": _first(_POINTS, text) if "penalty" in kinds else None}
    return fields | _returns(text) if "returns" in kinds else fields


def _returns(text: str) -> dict[str, Any]:
    """A rate alone is so many in a hundred."""
    returns, orders = _first(_RETURNS, text), _first(_ORDERS, text)
    if (rate := _RETURN_RATE.search(text)) and not (returns and orders):
        share = min(1, float((rate["n"] or rate["m"]).strip(".") or 0) / 100)
        orders = round(returns / share) if returns and share else orders or 100
        returns = returns or round(orders * share)
    return {"returns": returns, "orders": orders if returns is not None and returns <= (orders or 0) else None}


def _first(patterns: tuple[str, ...], text: str) -> int | None:
    return next((round(value(found["n"])) for pattern in patterns if (found := re.search(pattern, text))), None)


def is_unclear(claims: str, event: CrisisEvent, *, denies: bool) -> bool:
    """Whether the sentence may tell of more than the event holds. One that only `denies` some trouble does not."""
    letters = (unicodedata.name(letter, "") for letter in unicodedata.normalize("NFKC", claims) if letter.isalpha())
    foreign = any(not re.fullmatch(r"CJK.*|LATIN \w+ LETTER \w", name) for name in letters)
    if foreign or _DOUBT.search(_HARMLESS.sub("", claims)):
        return True
    if event.negative_notes is not None or event.negative_ratio is not None or set(event.kinds) - {"complaints"}:
        return False
    reassures = denies and len(re.sub(r"\W", "", claims)) <= _FEW_LETTERS
    return bool(_SURGE.search(claims)) or not (reassures or event.influencers or _EVERYDAY.search(claims))
