"""What the seller has said of the columns of each layout."""

import json
from collections.abc import Mapping

from sqlalchemy import Connection, select

from xuanpin.evidence.tables import layouts
from xuanpin.infra import database
from xuanpin.products.history import Change


def every(connection: Connection) -> dict[str, dict[str, str]]:
    rows = connection.execute(select(layouts).order_by(layouts.c.headers))
    return {headers: json.loads(fields) for headers, fields in rows}


def fields_of(connection: Connection, headers: str) -> dict[str, str]:
    return every(connection).get(headers, {})


def put(connection: Connection, headers: str, fields: Mapping[str, str]) -> list[Change]:
    if (was := fields_of(connection, headers)) == fields:
        return []
    database.put(connection, layouts, {"headers": headers, "fields": json.dumps(fields, sort_keys=True)})
    return [Change("layout", headers, {"fields": was}, {"fields": fields})]
