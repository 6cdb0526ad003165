"""What exporters usually call a field, whatever the layout. The patterns are for keys, as `header_key` makes them."""

import re

_WHO = (
    "(评论|留言|评价|发布|回复)(者|人|用户)?|用户|作者|博主|买家|会员|达人|账号|up主"
    "|user|author|commenter|reviewer|buyer|customer|member|creator|poster"
)
_POSTED = "评论|留言|评价|发布|发表|创建|回复|上传|笔记|(comment|review|post|publish|creat|upload)(e|ed|ion)?"
_SOLD = "(总|累计|历史)?(销量|销售量|销售数量|已售|已卖|售出|成交量|付款人数)(数量|件数)?"
_SOLD += "|(total|historical|lifetime|all)?(units|items|qty|quantity|number|num)?(sold|orders)(count|qty|total|text)?"
_SOLD += "|(total|unit)sales|sales(count|volume)|(tong)?(so)?(luot|luong)?(da)?ban|(total|jumlah|produk|unit)?terjual"
_SOLD += "|(ยอด|จํานวน(ที่)?)?ขาย(แล้ว|ได้|ทั้งหมด|รวม|สะสม)*"
_MONTHLY = (
    "(近|最近)?(月|30天|30日)均?(销量|销售量|销|已售|成交量)"
    "|(est|estimated)?(monthly|mo|30days?|30d)(units?)?(sold|sales|units)"
)
_MONTHLY += "|(units)?(sold|sales)((per|last|past)?month|(last)?30(d|days))"

_USUAL = {
    "author": (
        f"((?!(评论|留言|评价|回复)u?id)({_WHO}))(u?id|编号)|uid|mid|secuid|抖音号|小红书号",
        f"({_WHO})?(昵称|nickname|screenname|username|uname)|({_WHO})(名称?|名字|name)|(?!(评论|留言|评价|发布|回复)$)({_WHO})",
    ),
    "published_at": (f"({_POSTED})?(时间|日期|时间戳|date|time|datetime|timestamp)|({_POSTED})(at|on)|ctime|pubdate",),
    "likes": (
        "(评论|笔记)?(点赞|获赞|赞同?|喜欢|有用)(数|量|数量|人数)?|(comment)?(liked?|digg|upvote|thumbsup|helpful)s?(count|num)?",
    ),
    "followers": (f"({_WHO})?(粉丝(数|量|数量)?|(follower|fan)s?(count|num)?)",),
    "sold": (_SOLD,),
    "monthly_sold": (_MONTHLY,),
    "monthly_sales": (_MONTHLY,),
    "title": ("(product|item|listing)(name|title)|name|(商品|产品|宝贝)(名称?|标题)|品名",),
    "rating": ("(avg|average|review)?(star|rating)s?(rating|score|star)?|星级|评分|星级评分",),
    "review_count": ("(total|numberof|noof|num)(reviews|ratings)|(review|rating)s?(count|number)|评[价论分]数量?",),
    "best_seller_rank": ("(bestsellers?|sales)?rank|bsr排名",),
    "shop": ("(shop|store|seller|merchant)(id|name)?|(店铺|卖家|商家)(id|名称?)?|ten(cuahang|gianhang)|gianhang",),
    "observed_at": (
        "(scraped?|crawl(ed)?|captured?|collected|export(ed)?)(at|on|date|time)|(采集|抓取|导出|爬取)(时间|日期)",
    ),
    "package_weight": ("(package|shipping|gross)weight|毛重",),
    "package_size": ("(package)?(dimensions?|size)|尺寸",),
    "length": ("(package)?length|(包装)?长度?",),
    "width": ("(package)?width|(包装)?宽度?",),
    "height": ("(package)?height|(包装)?高度?",),
}
USUAL = {field: [re.compile(pattern) for pattern in patterns] for field, patterns in _USUAL.items()}
"""Names that can mean nothing else, the preferred ones first."""

_SALES = "销量|售出|已售|成交|sold|sales|terjual|ขาย|daban|luotban"
_SIZE = "尺寸|长|宽|高|dimension|length|width|height|size(?!tier)"
_HINTS = {
    "author": "用户|作者|昵称|评论[者人]|user|author|nick",
    "published_at": "时间|日期|time|date",
    "likes": "赞|like|digg|vote",
    "sold|monthly_sold": _SALES,
    "monthly_sales": _SALES,
    "price": "价|price",
    "package_weight|item_weight": "重|weight",
    "package_size|height": _SIZE,
}
HINTS = {tuple(fields.split("|")): re.compile(pattern) for fields, pattern in _HINTS.items()}
"""The fields that can change the advice, and the words by which an unknown header may be one of them."""
COST = re.compile("成本|采购|进货|进价|拿货|(unit|product|purchase)cost|^cost|cogs")
