"""What every command runs inside: its settings and shop, its two streams, and its exit status."""

import io
import logging
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import typer
from pydantic_core import to_json
from rich.console import Console

from xuanpin.infra.failures import explain
from xuanpin.locales.words import LANGUAGES, Words
from xuanpin.render.text import printable
from xuanpin_contracts.base import Language, Remark, remark
from xuanpin_contracts.errors import BadInput, StoreFailed
from xuanpin_contracts.evidence import Problem

if TYPE_CHECKING:
    from xuanpin.evidence.service import Imported
    from xuanpin.infra.context import AppContext
    from xuanpin.infra.settings import Settings
    from xuanpin.render.page import Block
    from xuanpin_pipelines.files.options import ReadOptions

T = TypeVar("T")
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
SHOWN = 10
"""Rows of a long list that are printed. The JSON holds them all."""


class Terminal:
    def __init__(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # A GBK console has no ฿ and no emoji.
        self._stdout = sys.stdout
        self.out = Console(file=sys.stdout, markup=False, highlight=False, emoji=False)
        self.err = Console(file=sys.stderr, markup=False, highlight=False, emoji=False)
        self.status = 0
        self.problems: list[dict[str, object]] = []
        """As JSON has them."""
        self._began = datetime.now(UTC)

    @cached_property
    def settings(self) -> "Settings":
        from xuanpin.infra.settings import load_settings

        return load_settings()

    @cached_property
    def ctx(self) -> "AppContext":
        from xuanpin.infra.context import AppContext
        from xuanpin.products.rules import notice_new_rules

        ctx = AppContext(self.settings)
        with suppress(StoreFailed):  # A shop that cannot be written to can still be read.
            notice_new_rules(ctx)
        return ctx

    @cached_property
    def words(self) -> Words:
        try:
            return Words(self.settings.lang, self.settings.timezone, door="cli")
        except BadInput:
            return Words(next((one for one in LANGUAGES if one == os.environ.get("XUANPIN_LANG")), "zh"), door="cli")

    @property
    def language(self) -> Language:
        return self.words.language

    def read_options(
        self, encoding: str | None, currency: str | None, columns: list[str] | None = None
    ) -> "ReadOptions":
        from xuanpin.evidence.loading import read_options

        return read_options(self.settings, encoding, currency, columns or ())

    def say(self, what: Remark | str, /, **params: object) -> None:
        """A result, on stdout."""
        self.out.print(printable(self.words(what, **params)), soft_wrap=True)

    def tell(self, what: Remark | str, /, **params: object) -> None:
        """Progress, on stderr."""
        self.err.print(printable(self.words(what, **params)), style="dim", soft_wrap=True)

    def warn(self, message: Remark, about: str | None = None) -> None:
        self.err.print(self._line(message, about), style="yellow", soft_wrap=True)

    def fail(self, message: Remark, about: str | None = None, status: int = FAILED) -> None:
        """Names a failure and sets the exit status. The command goes on."""
        self.err.print(self._line(message, about), style="red", soft_wrap=True)
        self.status = status

    def show(self, *blocks: "Block") -> None:
        from xuanpin.render.terminal import print_blocks

        print_blocks(self.out, blocks)

    def json(self, answer: object) -> None:
        self.write(to_json(answer, context={"words": self.words}))

    def write(self, *parts: bytes | Iterable[bytes]) -> None:
        """UTF-8, whatever the console's code page. The parts make one document."""
        self._stdout.flush()
        for part in (*parts, b"\n"):
            self._stdout.buffer.writelines([part] if isinstance(part, bytes) else part)
        self._stdout.buffer.flush()

    def each(self, product_ids: Collection[str], work: Callable[[str], T]) -> dict[str, T]:
        """Each product's result. One that fails is named, and added to the problems."""
        from rich.progress import track

        from xuanpin.runs.service import for_each_product

        results: dict[str, T] = {}
        outcomes, label = for_each_product(self.ctx, product_ids, work), self.words("cli.analysing")
        shown = track(
            outcomes, label, len(product_ids), console=self.err, transient=True, disable=not self.err.is_terminal
        )
        for product_id, result, failure in shown:
            if failure:
                self.fail(failure, product_id)
                self.add_problem(failure, product_id=product_id)
            elif result is not None:
                results[product_id] = result
        return results

    def warn_of_rows(self, file: str, problems: Sequence[Problem]) -> None:
        for problem in problems[:SHOWN]:
            place = self.words("cli.row", file=file, row=problem.row)
            self.warn(problem.message, place if problem.row else file)
        if (more := len(problems) - SHOWN) > 0:
            self.warn(remark("cli.more_problems", more=more), file)

    def tell_imported(self, imported: "Imported") -> None:
        for file in imported.files:
            self.tell("cli.imported", file=file.file, records=file.records, kind=file.kind, products=len(file.products))
            if file.duplicate_of:
                self.warn(remark("history.duplicate", file=file.duplicate_of), file.file)
            found = list(file.problems)
            if file.unmatched:
                message = remark("cli.unmatched", unmatched=file.unmatched, id=file.id)
                found.insert(0, Problem(message=message))
            self.warn_of_rows(file.file, found)
            for problem in found:
                self.add_problem(problem.message, file=file.file, row=problem.row)
        if imported.skipped:
            names = ", ".join(imported.skipped[:SHOWN])
            self.tell("cli.skipped", names=names, count=len(imported.skipped))
        if imported.left_removed:
            self.tell("history.left_removed", names=", ".join(imported.left_removed[:SHOWN]))
        for failure in imported.failures:
            self.fail(failure.message, failure.file)
            self.add_problem(failure.message, file=failure.file)
        if imported.failures and not imported.files:
            self.status = BAD_INPUT

    def add_problem(self, message: Remark, **about: object) -> None:
        self.problems.append({"file": None, "row": None, "product_id": None, **about, "message": self.words(message)})

    def warn_of_misspelt_variables(self) -> None:
        from xuanpin.infra.settings import unknown_variables

        for notice in unknown_variables().values():
            self.warn(notice)

    def send_alerts(self) -> None:
        """One brief try at what this command queued, since no server may be running. A failure is only a warning."""
        if "ctx" not in vars(self):
            return
        from xuanpin.alerts.channels import BOTS, channels

        if not (channels(self.ctx.settings) or (self.settings.home / BOTS.name).exists()):
            return
        from xuanpin.alerts.service import channel_states, send_waiting

        try:
            since, self._began = self._began, datetime.now(UTC)
            tried = send_waiting(self.ctx, since)
            states = [state for state in channel_states(self.ctx) if state.name in tried]
        except StoreFailed as error:
            self.warn(error.remark)
            return
        for state in states:
            if cause := tried[state.name]:
                self.warn(remark("cli.alert_not_sent", cause=cause), state.name)
            if state.waiting:
                left = remark("cli.alerts_waiting", waiting=state.waiting)
                self.warn(left, state.name)

    def _line(self, message: Remark, about: str | None = None) -> str:
        text = self.words(message)
        return printable(f"{about}: {text}" if about else text)


@contextmanager
def terminal() -> Iterator[Terminal]:
    term = Terminal()
    # A library's log or print must not reach the user as a traceback, or spoil a JSON document.
    logging.getLogger().addHandler(logging.NullHandler())
    try:
        with redirect_stdout(sys.stderr):
            try:
                term.warn_of_misspelt_variables()
                yield term
            except Exception:
                term.send_alerts()  # What was stored before the failure still deserves its alert.
                raise
            term.send_alerts()
    except KeyboardInterrupt:
        term.fail(remark("cli.interrupted"), status=INTERRUPTED)
    except BrokenPipeError:
        with suppress(OSError):  # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("XUANPIN_DEBUG"):
            raise
        term.fail(explain(error), status=BAD_INPUT if isinstance(error, BadInput) else FAILED)
    finally:
        if "ctx" in vars(term):
            term.ctx.close()
    if term.status:
        raise typer.Exit(term.status)
