import pytest

from shops import CUP, MAT, give
from xuanpin.evidence.editing import store_change
from xuanpin.reports.browse import RankingSearch, search_ranking
from xuanpin.reports.service import ranking
from xuanpin.reports.update import update_report


@pytest.mark.slow
def test_a_search_follows_each_change_to_the_shop(each_database, shop):
    def found(text=""):
        ranked = search_ranking(shop, RankingSearch(text)).page.items
        assert text or [row for _, row in ranked] == ranking(shop)
        return [(rank, row.product_id, row.outdated) for rank, row in ranked]

    give(shop, "sheet.csv", [CUP, MAT | {"cost": 200}])
    update_report(shop, "MAT-1")
    assert found() == [(1, "MAT-1", False)]
    update_report(shop, "CUP-1")
    assert found() == [(1, "CUP-1", False), (2, "MAT-1", False)]
    give(shop, "sheet.csv", [CUP, MAT | {"cost": 200, "name": "Cork mat"}])
    assert (found("felt"), found("cork")) == ([(2, "MAT-1", True)], [])
    update_report(shop, "MAT-1")
    assert (found("felt"), found("cork")) == ([], [(2, "MAT-1", False)])
    store_change(shop, "CUP-1", archived=True)
    assert found() == [(1, "MAT-1", False)]
