"""A sentence about a crisis, in Chinese or English, read into an event. What it does not say stays unknown."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from xuanpin_contracts.crisis import STOPPING, CrisisEvent, CrisisPolicy
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_risk.intake.amounts import AMOUNT, plain, simplified, value
from xuanpin_risk.intake.claims import claimed, names_trouble, of_now
from xuanpin_risk.intake.kinds import happenings, is_unclear

MAX_SENTENCE = 2_000
MAX_COUNT = 10_000_000
MAX_WINDOW_HOURS = 366 * 24

HazardFinder = Callable[[str], Iterable[HazardKind]]

_N = rf"(?P<n>{AMOUNT})[多余来几+]?"
_CLAUSE_END = r"[、;!?。\n]|[,.](?!\d)"
_STATEMENT_END = r"\b(?:and|after|because|when|until)\b"
# What is usual, a rival's or only supposed is not what happened to this product.
_ASIDE = re.compile(
    r"(?:(?<!比)(?:平时|平常|以前|同行|行业|竞品|别家|如果|一旦|要是)"
    r"|\b(?:usually|normally|competitor|rival|industry|^if\b))"
    r"(?!s? (?:post|say|said)|.{0,2}[刷雇说发]).*?(?=今天|现在|我们|\b(?:today|now|we|ours?)\b|$)"
)

# Follower counts are replaced by one of two marks first, so that they cannot be taken for any other figure.
_LARGE, _SMALL = "\ue000", "\ue001"
_FOLLOWERS = (
    rf"(?P<under>不到|不足|under |fewer than |less than )?{_N}(?:以上)?(?:个(?!粉丝[数量都过超破上不达\d十百]))?[ -]?"
    r"(?:粉(?![色底饼末])丝?|followers?|fans|subscribers)",
    rf"粉丝[数量]?都?(?:(?P<under>不到|不足)|超过|[过超破上有在]|达到?)?{_N}(?![位个名篇条])",
)
_STARS = r"(?:大v|kol|网红|达人|[大头腰]部?博主|influencers?|kols?)"
_AUTHORS = rf"(?:{_STARS}|博主|up主|作者|账号|用户|bloggers?|authors?|accounts?|creators?|users?|people)"
_PEOPLE = re.compile(
    rf"(?:{_N}(?:[位个名](?!小时|月|星期|钟头|半|多)|[篇条](?=都?(?:是|来自|由))| (?!hours?|days?|minutes?|weeks?))"
    rf"|(?P<none>没有|[暂尚][无未]|未见|不是|\b(?:no|none|not|without) ))"
    rf"(?P<who>(?:(?!{AMOUNT}|差评|笔记|notes|posts|reviews|comments|complaints).){{0,30}}?"
    rf"{_AUTHORS}(?:[a-z (]{{0,20}}[{_LARGE}{_SMALL}]|的?都?是?[{_LARGE}{_SMALL}](?!的?{_AUTHORS}))?)"
)
_PEOPLE_THEN_COUNT = re.compile(
    rf"(?:{_LARGE}(?:以上)?的?{_AUTHORS}|(?<!{_SMALL}){_STARS})(?:数量?|人数| count|已经?|[有共: ])*"
    rf"{_N}(?:[位个名人](?!小时|月)|\)?$)"
)
_AMONG_THEM = re.compile(r"其中|包括|含|of (?:them|whom|which)|including")

_BAD_ZH = "负面|负评|差评|吐槽|投诉|避雷|踩雷|拔草|翻车|黑帖|骂"
_TEXTS_ZH = "笔记|帖子?|评论|评价|视频|反馈|留言|舆情|声量|提及|内容|信息|贴"
_BAD_EN = "negative|bad|angry|critical|hostile|poor|low|terrible|nasty|(?:[12]|one)[- ]stars?"
_TEXTS_EN = "notes?|posts?|reviews?|ratings?|comments?|videos?|mentions?"
_BUYERS_ZH = "(?:人|用户|买家|网友|博主|客户|客人|顾客|消费者|家长|宝妈|妈妈)"
_BUYERS_EN = "(?:people|person|(?:user|buyer|customer|shopper|reviewer)s?)"
_FILLER_ZH = "(?:新增?|的|都?是|为|相关|小红书|[一1]星|左右|以上|(?:关于|有关)[^\\d篇条]{1,8}的){0,4}"
_FILLER_EN = "(?:(?:new|more|fresh|very|xiaohongshu|xhs|rednote|customer|of them|of which|are|were) ){0,4}"
# An English number after any other word is probably part of a name, as in "Pixel 8 complaints".
_LEAD_EN = (
    r"(?:^|[^a-z\d ] ?|\b(?:[a-z]+(?:ed|ing|ly)|about|around|over|almost|than|least|some|with|and|but|of|to|are|were|is"
    r"|was|been|ha(?:ve|s|d)|g[eo]ts?|s(?:aw|een?)|found|drew|another|now|already|just|total|hours?|days?|minutes"
    r"|week|today|yesterday|[a-z]*night|morning|there|which|after|from|plus|up|that|the|wrote|says?|left|sent"
    r"|(?:show|find|report|count|receive|add)s?|further|additional|extra|maybe|far|then|also) )"
)
_NEGATIVE_COUNTS = (
    rf"{_N}[篇条个则起]多?{_FILLER_ZH}(?:{_BAD_ZH}|[一1]星|低分|中差?评)",
    rf"{_N}[个位名]?{_BUYERS_ZH}(?:都|在|来|跑来|集中|同时|[给打留写刷发]了?|个)*(?:{_BAD_ZH}|[一1]星|低分|中评|抱怨|嫌)",
    rf"{_LEAD_EN}{_N} (?:[a-z]+ )?{_BUYERS_EN} (?:[a-z]+ ){{0,4}}(?:{_BAD_EN}|complain|unhappy|upset)",
    # A bare count goes on from the clause before: 昨天30篇差评，今天80篇.
    rf"(?:又(?:多|新增|增加|来|有|冒|出|现)+|另有|累计|^(?:今天|现在|目前|大[概约]|差不多)(?:已经?|[有到])*)了?"
    rf"{_N}[篇条]了?$",
    rf"(?:another|a further) {_N}(?: more)?(?=$| (?:in|since|today|overnight)\b)",
    rf"(?<=[了有增现到]){_N}(?:{_BAD_ZH})",
    rf"(?:{_BAD_ZH})的?(?:{_TEXTS_ZH})?"
    r"(?:[数量]|已经?|一下子?|一共|突然|[又就有共约近快上了到至达多超过破累总计:]|新增|增[加长]|[暴猛激]?[涨增]"
    rf"|从{AMOUNT}[篇条个]?|比昨天|{AMOUNT}个?(?:分钟|小时|天)内?|: ){{0,8}}{_N}(?:[篇条则次起]|个?了?$|(?=[(/]))",
    rf"{_LEAD_EN}{_N} {_FILLER_EN}"
    rf"(?:(?:{_BAD_EN})(?: {_FILLER_EN}(?:{_TEXTS_EN}|ones)\b|$| (?:in|and|vs)\b)|complaints?\b)",
    rf"(?:(?:{_BAD_EN}) (?:{_TEXTS_EN}|count|volume)|complaints|negatives|negative(?=:))"
    rf"(?: ?: ?|(?<=volume) | (?:[a-z]+ ){{0,2}}(?:from \d+ )?(?:to|hit|reached|at|up by) ){_N}"
    r"(?=$| ?[(/|]| (?!percent|times|hour|day|min|star|[ap]m\b)[a-z])",
)
_PLAIN_COUNTS = (
    rf"{_N}(?:篇|[条个则]{_FILLER_ZH}(?:{_TEXTS_ZH}))",
    rf"{_N}[个位名]?{_BUYERS_ZH}都?在?"
    rf"(?:发了?(?:帖|文|笔记)|留言|{_BAD_ZH}|反映|反馈|说|觉得)",
    rf"{_LEAD_EN}{_N} {_FILLER_EN}(?:{_TEXTS_EN})\b",
    rf"{_LEAD_EN}{_N} (?:other |more )?{_BUYERS_EN} "
    r"(?:are |have )?(?:complain|report|post|sa[yi]|hate|dislike|did ?n|do ?n|think|found)",
    rf"(?:跟帖|评论区|命中){_N}[条次]",
)
# Where the sentence is about complaints, a count may leave out what it counts: 差评炸了，80多条.
_COMPLAINING = re.compile(rf"{_BAD_ZH}|抱怨|[一1]星|低分|中评|\b(?:{_BAD_EN}|complain|review|unhappy)")
_LATELY = re.compile(r"^(?!.*(?:订单|好评|order|sale|sold|return)).*(?:今天|现在|这周|today|now|this week)")
_BARE_COUNTS = (
    rf"{_N}(?:[条篇则]|个(?=[了左]|$))",
    rf"{_LEAD_EN}{_N}(?: (?:more|new|of them|ones?|came in))*"
    r"(?:$| (?:in|today|this|so far|since|overnight|already|now)\b)",
)
# All that was written, of which a stated share is negative.
_WHOLES = (
    rf"{_N}[篇条]{_FILLER_ZH}(?:{_TEXTS_ZH})[中里]?$",
    rf"(?:总声量|总提及量?|提及量|笔记总数|total (?:{_TEXTS_EN})):? ?{_N}[篇条次]?$",
    rf"{_LEAD_EN}{_N} {_FILLER_EN}(?:{_TEXTS_EN})(?=$| (?:in|today|this|since)\b)",
)
# Beside likes or views, comments measure one note's reach.
_REACH = re.compile(r"个赞|点赞|收藏|播放|\b(?:likes|views)\b")
_COMMENTS = re.compile(rf"{_N}(?:[条个]评论| comments)$")
_NOT_COMPLAINTS = re.compile(
    r"好评|正面|种草|夸|好用|总共|一共|共有|总计|总数|(?:篇|笔记|评论)[中里]|positive|prais|out of|among|in total"
)
_FURTHER = re.compile(
    rf"(?:[又再](?:[多新增添加来有冒出现发涨了被退]|收到)+|另外?还?有?|追加了?){_N}"
    r"|\b(?:another|further|additional) \d|\d more\b"
)
_NEW_TOTALS = (rf"(?:一共|总共|共计|合计)(?:已经?|有)*{_N}[篇条]", rf"{_N} in (?:total|all)")
_RATE = re.compile(r"(?:每|(?:\bper|\bevery|(?<=s )an?) |(?<=[篇条])per)个?(?P<unit>小时|天|hour|day)")

_HOURS = {"分钟": 1 / 60, "min": 1 / 60, "小时": 1, "钟头": 1, "h": 1, "天": 24, "日": 24, "d": 24}
_HOURS |= {"周": 168, "星期": 168, "week": 168, "个月": 720, "month": 720}
_DURATION = re.compile(
    rf"(?:{_N}|(?P<half>半)|\b(?:last|past|an|(?<=in )a|(?<=within )the(?= hour))(?= ))"
    r"(?P<and_half>个半)?(?:个(?!月))?多?[ -]?"
    r"(?P<unit>分钟|小时|钟头|天|(?<=近.)日|周|星期|个月"
    r"|(?:min(?:ute)?|h(?:ou)?r?|d(?:ay)?|week|month)s?(?![a-z]))(?P<plus_half>半)?"
)
_BEFORE_USE = re.compile(
    r"(?:用|充电?|买|到手|收到|续航|戴|穿|放)了?才?(?:不到)?$|(?:after|for|lasts|lasted) (?:just |only )?$"
)
_AFTER_USE = re.compile(r"内?就(?![有多出新来])|后|前(?!开始|起|到现在)|无理由| (?:ago|later|of use|old)")
_AROUND_A_WINDOW = re.compile(
    r"(?:在|才|仅|不到|已经?|持续|前开始|前起|前到现在|时间|时段|窗口|范围|统计|监测|周期|之?[内里]|了"
    r"|(?:with)?in|all|just|time|frame|period|window|[: ])*"
)
_LOOKING_BACK = re.compile(r"(?:近|过去的?|这|短短|(?:last|past) |window: ?)$")
_HOLDS_TEXTS = re.compile(rf"之?[内里].{{0,6}}?{AMOUNT}[多余来几+]?[篇条起]")
_NAMED_SPANS = (
    (r"[这本上]个?月|this month", 720),
    (r"[这本]个?(?:周|星期)|this week", 168),
    (r"(?<!比)昨天(?:.*今天|到|开始|起|以来)|since yesterday|yesterday.*today|周末|weekend", 48),
    (r"今[天日早晚]|昨[天日晚夜]|一夜|一晚|[早晚]上|[上中下]午", 24),
    (r"today|yesterday|tonight|overnight|last night|this (?:morning|afternoon|evening)", 24),
)
_WHAT_THEY_SAY = re.compile(r"说|反映|\b(?:that|say|says|saying|said)\b")

_SHARE = r"(?P<n>-?\d+(?:\.\d+)?(?= ?(?:%|percent))|0\.\d+(?=$| ?[^\d %个倍p]))(?P<percent> ?(?:%|percent))?+"
_RATIOS = (
    rf"(?<!的)(?:负面|差评)(?:{_TEXTS_ZH}|情绪)?的?(?:率|占比|比例|占了?)"
    rf"(?:已经?|现在|目前|今天|超过|[从由][\d.]+%|(?:[上飙]?[升涨]|降)?[到至]了?|[高达为是约有: ]){{0,6}}"
    rf"{_SHARE}(?!就)",
    rf"(?<![\d.]){_SHARE}(?:的(?:{_TEXTS_ZH}))?都?[是为](?:负面|差评)",
    r"negative (?:ratio|share|rate|sentiment)(?:[ :]|\b(?:is|now|of|at|hit|reached|about|from [\d.]+%"
    rf"|(?:[a-z]+ ){{1,2}}(?=from|to)|to)){{1,10}}{_SHARE}",
    rf"(?<![\d.]){_SHARE} (?:of (?:[a-z]+ ){{1,3}})?(?:are |is |now )*negative(?! (?:{_TEXTS_EN}))",
)


class _Count(NamedTuple):
    notes: int
    hours: float | None
    further: bool


def checked(text: str) -> str:
    text = text.strip()
    if not text:
        raise BadInput("error.no_sentence")
    if len(text) > MAX_SENTENCE:
        raise TooLarge("error.sentence_too_long", limit=MAX_SENTENCE)
    if re.search("[\ud800-\udfff]", text):
        raise BadInput("error.garbled_sentence")
    return text


def read_event(text: str, find_hazards: HazardFinder, policy: CrisisPolicy, **given: object) -> CrisisEvent:
    """The `given` fields overrule it. Raises BadInput for a text that is too long or has an impossible figure."""
    text = checked(text)
    claims = claimed(simplified(text))
    present = plain(of_now(claims))
    marked = _mark_followers(present, policy.influencer_followers)
    clauses = [_ASIDE.sub("", clause.strip()).strip() for clause in re.split(_CLAUSE_END, marked)]
    ratio = _negative_ratio(clauses)
    count = _negative_notes(clauses, ratio, bool(_COMPLAINING.search(plain(text))))
    event = CrisisEvent(
        text=text,
        negative_notes=count.notes if count else None,
        further=count.further if count else bool(_FURTHER.search(present)),
        window_hours=count.hours if count else _window_hours("", clauses),
        influencers=_influencers(clauses),
        # The finder lets a "not" reach far, so it is given one statement at a time.
        hazards=tuple(dict.fromkeys(kind for part in re.split(_STATEMENT_END, claims) for kind in find_hazards(part))),
        negative_ratio=ratio,
        **happenings(present),
    ).but(**given)
    if STOPPING.intersection(event.kinds):
        return event.but(kinds=set(event.kinds) - {"unclear"})
    # A recall of last month's batch is out of `present`, but may still hold.
    stale = STOPPING.intersection(happenings(plain(claims))["kinds"])
    if stale or is_unclear(claims, event, denies=names_trouble(text.lower()) and not names_trouble(claims)):
        return event.but(kinds=(*event.kinds, "unclear"))
    return event


def _mark_followers(text: str, threshold: int) -> str:
    def mark(found: re.Match[str]) -> str:
        return _LARGE if not found["under"] and value(found["n"]) >= threshold else _SMALL

    for pattern in _FOLLOWERS:
        text = re.sub(pattern, mark, text)
    return text


def _count(amount: str) -> int | None:
    number = value(amount)
    if abs(number - round(number)) > 1e-6:
        return None
    if number > MAX_COUNT:
        raise BadInput("error.count_too_large", amount=amount)
    return round(number)


def _negative_notes(clauses: list[str], ratio: float | None, complaining: bool) -> _Count | None:
    """The texts called negative, a share of all texts, or any texts. The largest count stands; further ones add."""
    counts = [*_counts(_NEGATIVE_COUNTS, clauses, clauses)]
    if not counts and ratio is not None:
        counts = [whole._replace(notes=round(whole.notes * ratio)) for whole in _counts(_WHOLES, clauses, clauses)]
    counting = _may_count_complaints(clauses, ratio)
    counts = counts or [*_counts(_PLAIN_COUNTS, counting, clauses)]
    if complaining and not any(count.further for count in counts):
        counts += _counts(_BARE_COUNTS, list(filter(_LATELY.search, counting)) if counts else counting, clauses)
    if not counts:
        return None
    if counts[-1].further:
        counts += _counts(_NEW_TOTALS, clauses, clauses)
    total = counts[0]
    for count in counts[1:]:
        if count.further:
            hours = max(total.hours or 0, count.hours or 0, _named_span(" ".join(clauses)) or 0) or None
            total = _Count(total.notes + count.notes, hours, total.further)
        elif count.notes >= total.notes:
            total = count
    return total


def _may_count_complaints(clauses: list[str], ratio: float | None) -> list[str]:
    of_reach = any(map(_REACH.search, clauses))
    if ratio is not None:  # Beside a negative share, texts may be the whole unless it is told what they say.
        clauses = list(filter(_WHAT_THEY_SAY.search, clauses))
    return [
        clause
        for clause in clauses
        if not _NOT_COMPLAINTS.search(clause.replace("不好用", "")) and not (of_reach and _COMMENTS.search(clause))
    ]


def _counts(patterns: Iterable[str], counting: list[str], clauses: list[str]) -> Iterator[_Count]:
    """One for each clause that holds a count. So many an hour, for so many hours, is multiplied out."""
    for clause in counting:
        found = (_count(match["n"]) for pattern in patterns for match in re.finditer(pattern, clause))
        notes = max((number for number in found if number is not None), default=None)
        if notes is None:
            continue
        hours = _window_hours(clause, clauses)
        if rate := _RATE.search(clause):
            unit = _unit_hours(rate["unit"])
            hours = max(unit, _window_hours("", [_RATE.sub("", each) for each in clauses]) or 0)
            notes = round(notes * hours / unit)
        yield _Count(notes, hours, further=bool(_FURTHER.search(clause)))


def _influencers(clauses: list[str]) -> int | None:
    """Those of separate clauses are added, unless they are said to be among the others."""
    total = None
    for clause in clauses:
        found = [people for people in _PEOPLE.finditer(clause) if _is_influencer(people["who"])]
        counts = [0 if people["none"] else _count(people["n"]) or 0 for people in found]
        if counts := counts or [_count(people["n"]) or 0 for people in _PEOPLE_THEN_COUNT.finditer(clause)]:
            total = max(total or 0, sum(counts)) if _AMONG_THEM.search(clause) else (total or 0) + sum(counts)
    return 1 if total is None and any(map(_is_influencer, clauses)) else total


def _is_influencer(words: str) -> bool:
    return _LARGE in words or (_SMALL not in words and re.search(_STARS, words) is not None)


def _window_hours(counting_clause: str, clauses: list[str]) -> float | None:
    """How long the notes took to appear, as against how long the product took to fail."""
    about_the_count = _WHAT_THEY_SAY.split(counting_clause)[0]
    for clause in (about_the_count, *clauses):
        for found in _DURATION.finditer(clause):
            before, after = clause[: found.start()], clause[found.end() :]
            if _BEFORE_USE.search(before) or (_AFTER_USE.match(after) and not before.endswith(("比", "than "))):
                continue
            stands_alone = _AROUND_A_WINDOW.fullmatch(before + after) or _HOLDS_TEXTS.match(after)
            looks_back = _LOOKING_BACK.search(before) or found[0].startswith(("last", "past"))
            if (clause == about_the_count or stands_alone or looks_back) and (hours := _hours(found)):
                return hours
        if clause == about_the_count and (hours := _named_span(clause)):
            return hours
    return _named_span(" ".join(clauses)) if counting_clause else None


def _named_span(words: str) -> float | None:
    return next((hours for pattern, hours in _NAMED_SPANS if re.search(pattern, words)), None)


def _hours(duration: re.Match[str]) -> float | None:
    units = value(duration["n"]) if duration["n"] else 0.5 if duration["half"] else 1
    if not units:
        return None
    if duration["and_half"] or duration["plus_half"]:
        units += 0.5
    hours = units * _unit_hours(duration["unit"])
    return hours if hours <= MAX_WINDOW_HOURS else None


def _unit_hours(word: str) -> float:
    return next(hours for unit, hours in _HOURS.items() if word.startswith(unit))


def _negative_ratio(clauses: list[str]) -> float | None:
    stated = [found for clause in clauses for pattern in _RATIOS for found in re.finditer(pattern, clause)]
    if not stated:
        return None
    number = stated[-1]["n"]
    ratio = float(number) / (100 if stated[-1]["percent"] else 1)
    if not 0 <= ratio <= 1:
        raise BadInput("error.share_too_large", number=number)
    return round(ratio, 6)
