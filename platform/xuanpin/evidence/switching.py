"""Imports coming and going, with what that does to the products and to the shops' books.

All of it is written in one transaction, which on SQLite keeps every other writer waiting, a stop too. So it is worked
out before, and worked out again if what it rests on has changed by then.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from xuanpin.evidence import lists
from xuanpin.evidence.store import files, notes, statements
from xuanpin.evidence.store.files import State
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.products.history import Change
from xuanpin.results.service import following_owners, rebook
from xuanpin.results.store import Books
from xuanpin_contracts.evidence import Problem

States = Mapping[int, State]
_TURN_FOR_OTHERS_SECONDS = 0.01


@dataclass(frozen=True)
class Switch:
    states: States
    clashes: Sequence[Problem]
    _draft: products.Draft
    _books: Sequence[Books]

    def make(self, connection: Connection) -> list[Change]:
        made = files.set_states(connection, self.states)
        for books in self._books:
            rebook(connection, books)
        if self._draft.made:
            with following_owners(connection):
                made += self._draft.write(connection)
        return made


@contextmanager
def prepared(
    ctx: AppContext, states_of: Callable[[Connection], States], merge: Callable[[Connection, States], lists.Merged]
) -> Iterator[tuple[Connection, Switch]]:
    """The transaction in which to make the switch. `states_of` must be quick, and `merge` need not be."""
    while True:
        with ctx.database.read() as connection:
            last_entry, states = history.last_entry(connection), states_of(connection)
            wanted, clashes = merge(connection, states)
            draft = products.draft(connection, wanted)
            booked = statements.live_after(connection, states)
            books = [statements.books_of(connection, platform, live) for platform, live in booked.items()]
        _search_notes(ctx, notes.Search(lists.keywords_in(draft.made)))
        with ctx.database.write() as connection:
            take_turns(connection, "evidence")
            # Whatever a person does to a product or a list is in the history.
            merge_stands = not wanted or history.last_entry(connection) == last_entry
            if merge_stands and states_of(connection) == states and statements.live_after(connection, states) == booked:
                yield connection, Switch(states, clashes, draft, books)
                return


def _search_notes(ctx: AppContext, search: notes.Search) -> None:
    """A note is tagged with what it mentions whether or not a product has that keyword, so this can come first."""
    while not search.is_done:
        with ctx.database.write() as connection:
            take_turns(connection, "evidence")
            search.go_on(connection)
        time.sleep(_TURN_FOR_OTHERS_SECONDS)  # Another process can only poll for SQLite's lock.
