"""Posts and comments from Douyin, Bilibili, Kuaishou, Weibo and Zhihu, as their collectors save them."""

from dataclasses import replace
from functools import lru_cache

from xuanpin_contracts.evidence import Platform
from xuanpin_pipelines.files.readers import reviews
from xuanpin_pipelines.files.tables.layouts import Layout, header_key

_DETAILS = "comment_id|note_id|likes|author|published_at"
_LAYOUT = Layout(
    "comments-export",
    "notes",
    needs=("comment|body", f"comment|{_DETAILS}"),
    never=f"text|文本|正文|price|价格|售价|cost|采购价|成本|SKU|ASIN|货号|{reviews.STARS}",
    columns={
        "note_id": "video_id|aweme_id|content_id|post_id|bvid|oid|视频ID|视频编号|BV号|微博ID|帖子ID|回答ID",
        "comment_id": "comment_id|cid|rpid|评论ID",
        "title": "title|视频标题|帖子标题",
        "body": "desc|content_text|微博正文|微博内容|视频描述|视频简介|帖子内容|回答内容",
        "comment": "comment_text|comment_content|评论内容|评论正文|评论文本|留言内容|回复内容",
        "published_at": "create_time|publish_time|time|date|评论时间|发布时间|时间",
        "likes": "like_count|liked_count|comment_like_count|digg_count|voteup_count|likes|点赞数|点赞",
        "author": "user_id|creator_hash|uid|用户ID|nickname|user|author|用户名|昵称",
        "followers": "fans",
        "keyword": "source_keyword|搜索关键词|关键词",
        "label": "label|情感",
    },
)
LAYOUTS = (
    _LAYOUT,
    # In a list of posts, a column called just 评论 is a count.
    replace(
        _LAYOUT,
        needs=("comment", _DETAILS),
        columns={name: names for name, names in _LAYOUT.columns.items() if name != "title"}
        | {"comment": "content|comment|message|评论|留言"},
        never=f"{_LAYOUT.never}|title|标题|笔记标题|视频标题|内容|收藏|转发|分享",
    ),
)
_TELLTALES: dict[Platform, tuple[str, ...]] = {
    "douyin": ("awemeid", "diggcount", "抖音"),
    "bilibili": ("bvid", "bv号", "rpid", "videodanmaku"),
    "weibo": ("createdatetime", "微博"),
}


@lru_cache(maxsize=16)
def platform_of(headers: tuple[str, ...]) -> Platform | None:
    """By a header that only its exports have."""
    keys = [header_key(header[:100]) for header in headers]
    return next((name for name, starts in _TELLTALES.items() if any(key.startswith(starts) for key in keys)), None)
