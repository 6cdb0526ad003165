"""What a sentence claims of this product, once what it denies, supposes or lays to rest is taken out.

A denial is cut out only where it plainly governs the trouble. Whatever is in doubt stays in, and is heard.
"""

import re

_TROUBLE_ZH = (
    "漏[液水电油气]?|渗[水液]|[起着]火|自燃|爆炸|炸|冒烟|[发过][热烫]|烫[伤手]?|鼓包|短路|触电|受伤|[划割烧]伤|过敏|红肿|起疹子?"
    "|中毒|拉肚子|发霉|变质|异味|刺鼻|安全(?:问题|隐患|事故|方面)?|危险|事故|下架|召回|扣分|处罚|违规|侵权|退[货款]|大v|热搜"
)
_TROUBLE_EN = (
    r"(?:leak|fire|flame|burn|smok|spark|explo|overheat|heat|hot\b|melt|swell|shock|injur|hurt|harm|rash|allerg|sick|ill|mou?ld"
    r"|smell|odou?r|safety|hazard|danger|delist|recall|penalt|violation|return|refund|viral|taken down|removed)[a-z]*"
)
_LINK_ZH = (
    "(?:有?一?个?人|一[条个例起篇]|买家|客户|用户|任何|什么|出现|发生|发现|收到|提到?|说到?|反[映馈]|投诉|涉及|存在|造成|导致|关于|听说"
    "|[有过被到是会要]|平台|通知|质量)"
)
_LINK_EN = (
    r"(?:one|body|of|them|it|is|are|was|were|has|have|had|been|got|gets?|getting|too|a|an|any|the"
    r"|about|that|to|do with|caught"
    r"|catch(?:ing|es)?|on|single|real|actual|signs?|cases?|reports?|reported|mention(?:s|ed|ing)?|sa(?:y|ys|id)|electric"
    r"|complain(?:ts?|s|ed)|involv(?:e|es|ed|ing)|related|buyers?|customers?|seen|heard|anything|such as|like)"
)
# Atomic and bounded, or a long run of such words would take for ever to rule out.
_ONE_ZH = f"(?>{_LINK_ZH}{{0,6}}(?:{_TROUBLE_ZH}))"
_LIST_ZH = f"{_ONE_ZH}(?:(?:、|/|或者?|和|跟|及)?{_ONE_ZH}){{0,12}}+"
_ONE_EN = rf"(?>(?:{_LINK_EN} ){{0,8}}{_TROUBLE_EN}(?: (?:issue|problem|concern|report|complaint|risk|hazard)s?)?)"
_DENIED = (
    rf"(?:(?<!有)没|[无未零]|(?<![会是得])不|(?<=[但可倒]是)不){_LIST_ZH}(?!.?[吗么？?])",
    rf"{_LIST_ZH}(?:这些|那些|这种|之类|什么|啥|的|问题|情况|现象|[都也倒是并还]|一[个条例起]|目前|暂时){{0,8}}"
    r"(?:没有?|不存在)(?:人?提到?|出现|发生|人说|人反映|过|的)*(?=[，,。；;！!\s]|$)",
    # A comma goes on with the list only if the list ends in "or": "no refunds, fire broke out" denies no fire.
    rf"(?:\b(?:no|not|never|nobody|none|nothing|neither|without|zero)|n['’]t) {_ONE_EN}"
    rf"(?:(?:(?:, ?|/){_ONE_EN}){{0,12}},? n?or {_ONE_EN})*",
)
_CLAUSE = re.compile(r"(?:[^，,。；;！!？?\n.]|[.,](?=\d))+[，,。；;！!？?\n.]*")
_SUPPOSED = re.compile(
    r"(?:如果|万一|要是|假如|一旦|担心|(?<![可哪恐])怕|会不会|以防|问.{0,8}(?:是否|有没有|是不是)"
    r"|\b(?:(?<!as )(?<!even )if|whether|in case"
    r"|(?:afraid|worried|scared) (?:that )?(?:it|they) (?:might|may|could|will))\b)"
    r"(?:(?!\b(?:but|because|after|since)\b)[^，,。；;.!?！？\n])*"
)
_SUPPOSED_END = re.compile("结果|果然|真的|因为")
_SLANDER = re.compile(r"造谣|(?:是|纯属)(?:谣言|谣传|误传)|辟谣|\b(?:false(?:ly)? (?:claim|rumou?r|report|alarm)|hoax)")
_REFUTED = re.compile(
    r"(?:核实|查|测|证实|确认|结果|后来|其实|原来|发现|实际|根本|压根).{0,8}(?:假的|没有[，,。；;]*$|没这回事|不属实|不是我们|别家|别的牌子|搞错|误会|[pＰ]的)"
    r"|不属实|虚惊一场|子虚乌有|纯属(?:捏造|胡说)|\b(?:debunked|disprove[dn]|unfounded|baseless|retracted)"
    r"|\b(?:turn(?:ed|s) out|proved|found|was|were|is)\b.{0,20}\b(?:false|untrue|not true|made up|a lie|staged|not ours"
    r"|(?:another|a different|someone else's) (?:brand|product|seller|shop|model))"
    r"|\b(?:turn(?:ed|s) out|proved).{0,12}fake"
)
_UNSURE = re.compile(r"不是(?:造谣|谣言)|不知|不确定|是不是|是否|\b(?:not (?:a |sure)|n't|whether|unclear|hope)")
_PAST = re.compile(
    r"(?<![比从自和跟])(?:上个?月|去年|上个?(?:周|星期|礼拜)|之前|以前|前阵子|前段时间|当初|原来|早先|年初|上半年|上[一]?批|老[款版])"
    r"|(?<!the )(?<!since )(?<!than )(?<!from )\blast (?:year|month|week|quarter|batch)"
    r"|\b(?:used to|previous(?:ly)?|old|earlier|back in|(?:months?|years?) ago)\b"
)
_NOW = re.compile(
    r"这个?(?:月|周|星期|礼拜|次|两天|几天)|本[月周]|今[天年日]|现在|目前|最近"
    r"|\b(?:this (?:week|month|year|time)|today|now)\b"
)
_ONLY = re.compile(r"只[有剩]|才|仅|降到|\b(?:only|just|down to)\b")
_A_COUNT_OF_OLD = re.compile(r"(?!.*(?:昨|小时|yesterday|night|hour)).*(?:差评|投诉|负面|review|complaint)")
_HEARSAY = re.compile(r"说|称|传|\b(?:claim|said|says?|rumou?r|report)")
_MENDED = re.compile(
    r"(?<![没未不])(?<!没有)(?<!怎么)(?<!正在)(?:解决|修复|[修改换处]理?好|处理完|改进|整改完?|恢复上架|重新上架|申诉成功)"
    r"(?=[了过的，,。；;]|$)"
    r"|(?<!not )(?<!n't )(?<!never )(?<!not been )(?<!n't been )(?<!be )"
    r"\b(?:fixed|resolved|solved|sorted|reinstated|relisted)\b"
)
_BACK_AGAIN = re.compile(r"又|还是|仍|再次|\b(?:again|still|back)\b(?! in)")
_A_PROBLEM = re.compile(r"问题|下架|漏[液水]|\b(?:issue|problem|delisted|taken down|leak|overheating)")
# To miss a hazard is worse than to hear one too many, so only a clause that is plainly about a rival is passed over.
_RIVALS = re.compile(
    r"\s*(?:听说|看到)?(?:竞品|别家|同行|对手|隔壁店?|(?:a |our |the )?(?:competitor|rival)(?:'s|s')?|another brand)"
    r"(?!.*(?:我们|[说称刷雇]|举报|投诉|\b(?:ours?|us|says?|said|claim|post|report)))"
)
_OURS_TOO = re.compile(r"也(?![没不])|一样|同款|同一?[批家个]|\b(?:too|also|same|so (?:is|does|did))\b")
# A platform or an inbox that blows up is busy, not burning.
_UPROAR = re.compile(
    r"(小红书|抖音|微博|热搜|网上|全网|后台|私信|群|客服|店铺|舆情|话题|口碑|后院|事情?|差评|评论区?|投诉|心态)"
    r"(?:[上里都又快要]|已经|彻底|直接|突然|被骂)*(?:炸了|炸开|炸锅|爆炸|爆了|[起着]火|发热|过热)|烫手的?山芋"
)
_UPROAR_EN = re.compile(
    r"\b(reviews?|comments?|complaints?|inbox|post|video|sales|section|phone lines?) "
    r"(?:is |are |has |have |just )*(?:on fire|explod\w+|bl[eo]w\w* up)"
)


def claimed(text: str) -> str:
    text = _UPROAR_EN.sub(r"\1 surged", _UPROAR.sub(r"\1暴增", text.lower()))
    clauses = _CLAUSE.findall(text)
    at_rest = {place for last in range(len(clauses)) for place in _laid_to_rest(clauses, last)}
    text = "".join(clause for place, clause in enumerate(clauses) if place not in at_rest)
    text = _SUPPOSED.sub(lambda supposed: supposed[0] if _SUPPOSED_END.search(supposed[0]) else "", text)
    for denial in _DENIED:
        text = re.sub(denial, " ", text)
    return text


def of_now(text: str) -> str:
    """Without the clauses about an earlier time, where others tell of the present. Only counts go out of date so."""
    clauses = _CLAUSE.findall(re.sub(r"\b(?=but |and (?:only |just |\d))|(?=但是?|不过)", ";", text))
    if not any(map(_NOW.search, clauses)):
        return text
    # "Only 4 this week" puts the counts before it in the past, whatever time they name.
    fewer = max((n for n, clause in enumerate(clauses) if _NOW.search(clause) and _ONLY.search(clause)), default=0)
    past = {*filter(_PAST.search, clauses), *filter(_A_COUNT_OF_OLD.match, clauses[:fewer])}
    return "".join(clause for clause in clauses if _NOW.search(clause) or clause not in past)


def _laid_to_rest(clauses: list[str], last: int) -> range:
    """The clause whose trouble this one refutes or ends: itself, or one shortly before it."""
    clause, before, rest = clauses[last], clauses[last - 1] if last else "", "".join(clauses[last:])
    if _RIVALS.match(clause) and rest != clause and not _OURS_TOO.search(rest):
        return range(last, last + 1)
    ended = _MENDED.search(clause) and not _BACK_AGAIN.search(rest)
    refuted = (_REFUTED.search(clause) or _SLANDER.search(clause)) and not _UNSURE.search(clause)
    if names_trouble(clause):
        over = refuted or (ended and (_PAST.search(clause) or _A_PROBLEM.search(clause)))
        return range(last, last + bool(over))
    over = refuted or (ended and _PAST.search(before))
    if over and names_trouble(before):
        return range(last - 1, last)
    claim = clauses[last - 2] if last > 1 else ""
    return range(last - 2, last - 1) if refuted and names_trouble(claim) and _HEARSAY.search(claim) else range(0)


def names_trouble(words: str) -> bool:
    return re.search(rf"{_TROUBLE_ZH}|\b{_TROUBLE_EN}", words) is not None
