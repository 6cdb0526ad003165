"""The application, and the options that several commands share."""

from typing import Annotated

import typer

from xuanpin import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document. 输出 JSON。")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="For text that comes out garbled, such as big5. 文件编码。")
]
Currency = Annotated[
    str | None, typer.Option(metavar="CODE", help="For prices that name none, such as THB. 文件未注明时的币种。")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="HEADER=FIELD", help="What a column is, such as 谁=author; repeatable. 指定某一列的含义。"
    ),
]
ProductId = Annotated[str, typer.Argument(metavar="ID", help="The ASIN, or the sheet's sku. 商品编号。")]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback(epilog="Example:  xuanpin demo    then:  xuanpin report my-folder")
def root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Which products to test in Southeast Asia, where, and at what price. 东南亚跨境选品助手。"""
