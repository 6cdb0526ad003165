"""What the seller has said of the columns of each layout."""

import json
from collections.abc import Mapping

from sqlalchemy import Connection, select

from xuanpin.evidence.tables import layouts
from xuanpin.infra.database import upsert


def every(connection: Connection) -> dict[str, dict[str, str]]:
    rows = connection.execute(select(layouts).order_by(layouts.c.headers))
    return {headers: json.loads(fields) for headers, fields in rows}


def put(connection: Connection, headers: str, fields: Mapping[str, str]) -> None:
    values = {"fields": json.dumps(fields, sort_keys=True)}
    insert = upsert(connection, layouts).values(headers=headers, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["headers"], set_=values))
