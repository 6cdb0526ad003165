"""Whether the author says that a thing happened, or only denies it, asks about it, fears it or was cured of it."""

from xuanpin_pipelines.sentiment.lexicon import Mention, pattern

# These hold a negative word and deny nothing.
_NOT_A_DENIAL = pattern(r"""
    没(多久|多长时间|想到|料到|电|法|办法|事就)
    |没(过|用|充|吃|喝|穿|戴|玩|开|涂)?(多久|[几两一][天次下周口分个])
    |不(到|久|一会|仅|但|光|止|只|少|过|知不觉|小心|停|断|管|料|知道?(为什么|为啥|怎么))
    |不(舒服|行|好|耐受|适|新鲜|干净|对劲?|合格|错|推荐|满意|值)
    |动不动|时不时|要不是|不得不|怪不得|差不多|对不起|睡不着
    |[受忍用吃喝充拿]不[了住惯进]
    |无(语|论|比|敌|线|缘无故|数)|特别|别的|别人|个别|零食|零件
    |\bnot\ (only|just|long)|\bno\ (wonder|doubt)
""")
_DENIAL = pattern(r"""
    (不|没|未|无|木有|零|别|杜绝|拒绝|告别|远离)[^就却但还而结也都]{0,5}$
    |(防|抗|免|(?<![\d.])0)$
    |(不会|没有|没出现|未出现|未发现|没发现|没收到|未收到|没人|无人|没听说|从没|从未|不存在)
        [^就却但结]{0,14}$
    |(\b(no|not|never|without|nobody|none|nor|neither|zero|anti|hardly)\b|n't)
        ((?!\b(but|yet|because|and\ (it|now|then|many|some))\b).){0,40}$
    |(ไม่|ไร้|กัน)(มี|ได้|เคย|ค่อย|ทำให้|เกิด|พบ|เห็น|รู้สึก|อาการ|การ|กลิ่น|รอย)*$
    |\b(không|khong|ko|k|kg|chẳng|chả|chưa|chống)\ ((hề|bị|bi|có|thấy|gây|lo|quá)\ )*$
    |\b(tidak|tdk|tak|x|gak|ga|gk|nggak|ngga|belum|tanpa|tiada|takde)\ ((ada|pernah|mudah|bikin|terlalu|yang|yg)\ )*$
""")
_DENIED_AFTER = pattern(r"""
    [^就]{0,7}(不存在|是没有的|[都也倒并]没有?(出现|发生|遇到|过)?\W*$|没有?(出现|发生|遇到))
    |.{0,3}(不(明显|严重|厉害)|控制[得的]?(很|还|挺)?(好|不错)|是?(谣言|假的)|还好|还行|可以接受)
    |(保护|测试|检测)
    |[\ -](proof|free|resistant|protection|test)
""")
_QUESTION = pattern(r"""
    会不会|有没有(?!人|[吃喝用闻]着)|是否|会否|容不容易
    |^(do|does|is|are|will|can|would|did|has|any)\b|\b(whether|if|in\ case)\b
""")
_QUESTION_AFTER = pattern(r"""
    .{0,8}(吗|嘛\W*\?|(?<![什怎这那])么\W*$|[不没]\W*$)|[^了]{0,2}\?|不[漏烫痒疼痛辣]
    |.{0,6}(ไหม(?!้)|มั้ย)
    |\ (không|ko|k|tak|ke|gak|ga|nggak)(\ (ạ|vậy|shop|ya|kak))*\W*$
""")
_ASKS_ABOUT_OWN_CASE = pattern("正常|怎么(办|回事)|咋(办|回事)|[和跟]我一样|只有我|就我|为什么|为啥|能退|还能")
_SUPPOSED = pattern(r"""
    ((?<![可哪])怕|担心|如果|要是|万一|假如|以免|避免|免得|以防|预防|防止|以为|否则|不然|可能会?|(?<!不)小心|一旦|若)
        .{0,14}$
    |\b(afraid|worried|worry|fear|prevents?|might|could|sợ|nếu|takut|kalau|kalo)\b
    |(กลัว|ถ้า).{0,15}$
""")
_JOKED = pattern("[笑气馋](得|的|到)[^用吃喝]{0,4}$|光是?看|看着就|想想[就都]")
_CURE_BEFORE = pattern("""
    (缓解|改善|舒缓|修复|修护|治疗|治好|治愈|专治|解决|拯救|针对|对付|(?<!不)适合|减少|减轻|抑制|消除|去除|镇静|镇定
        |急救|摆脱|调理|对于|应对).{0,10}$
    |(属于|本身|本来就|天生|换季|平时|熬夜|姨妈|例假|上火|晒|口罩).{0,10}$
    |(我|皮肤|肤质|脸颊|本人)[^用涂擦吃喝]{0,5}易.{0,2}$
""")
_CURE_AFTER = pattern("""
    .{0,2}(肌|体质|人群|星人|患者|性?的?皮肤|的(时候|姐妹|宝宝|人|朋友|妹子|小仙女|同学)|期|救星|克星|必备|专用|神器)
    |[^停换]{0,8}([也都](能|可以)用|[就都也全变]好了|好了?很?多了|消[了失退下]|退[了下得]|改善|缓解|减[少轻]|少了
        |不见了|没了|有效|有用|管用|遮住)
""")
_EARLIER = pattern("之前|以前|原来|原本|从小|小时候|去年|曾经|前段时间|前阵子|旧的|别的|别家|其他")
_BETTER_NOW = pattern("""
    好多了|好很多|消下去|改善|缓解|救了|救星|再也没|不再|没事|直到|自从|终于|[换用]了?这|只有[它这]|这[个款].{0,6}[不没]
""")
_OTHERS_SAY = pattern("(说|称|反映|反馈|投诉|吐槽|提到|表示|出现|导致|有人|用户|买家|顾客|客户)[^,。!?]{0,12}$")
_USE = pattern("""
    ([用涂擦抹敷洗喷贴戴穿吃喝染刷卸](了|完|上|着|后|它|这|的时候|的阶段)|使用后|上[脸嘴眼身]|一[用涂擦抹敷洗戴穿吃喝]
        |第二天|隔天|当晚|害[得的我]|结果|居然|竟然|却|给我|把我|有点|轻微)[^。!?\\n]{0,9}$
""")


def _is_denied(mention: Mention) -> bool:
    return bool(_DENIAL.search(_NOT_A_DENIAL.sub("-", mention.before)) or _DENIED_AFTER.match(mention.after))


def _is_asked(mention: Mention) -> bool:
    """会漏吗 asks; 漏了正常吗 asks too, but tells that it leaked."""
    asks = _QUESTION.search(mention.before.lstrip()) or _QUESTION_AFTER.match(mention.after)
    return bool(asks) and not _ASKS_ABOUT_OWN_CASE.search(mention.before + mention.after)


def is_stated(mention: Mention) -> bool:
    return not (_is_denied(mention) or _is_asked(mention) or _SUPPOSED.search(mention.before))


def is_joked(mention: Mention) -> bool:
    """笑得肚子疼 lays an ache at the door of laughter."""
    return bool(_JOKED.search(mention.before))


def is_cured(mention: Mention) -> bool:
    """A bodily trouble that the product is for, or that the author is prone to."""
    return bool(_CURE_BEFORE.search(mention.before) or _CURE_AFTER.match(mention.after))


def is_left_behind(mention: Mention) -> bool:
    """A trouble that the author had before, or with another product, and has no more."""
    earlier = _EARLIER.search(mention.text, max(0, mention.start - 20), mention.start)
    return bool(earlier and _BETTER_NOW.search(mention.text, mention.end, mention.end + 60))


def follows_use(mention: Mention) -> bool:
    """Whether the words just before lay it at the product's door, as 用完 or 结果 do."""
    return bool(_USE.search(mention.text, max(0, mention.start - 15), mention.start))


def is_said_by_others(mention: Mention) -> bool:
    """买家说头疼 tells of a buyer's head; 这事让我头疼 does not."""
    return bool(_OTHERS_SAY.search(mention.text, max(0, mention.start - 15), mention.start))
