from shops import give, rivals


def test_files_are_listed_moved_and_removed_and_that_is_undone(shop, client, stocked):
    give(shop, "offers.csv", rivals(), product="CUP-1")
    first = client.get("/v1/files?limit=1").json()
    (file,) = first["items"]
    assert [one["name"] for one in client.get(f"/v1/files?cursor={first['next']}").json()["items"]] == ["products.csv"]
    address = f"/v1/files/{file['id']}"
    assert client.patch(address, json={"product": "MAT-9"}).status_code == 404
    assert client.patch(address, json={"product": "MAT-1"}).json() == {"products": ["CUP-1", "MAT-1"]}
    assert [client.delete(address).status_code for _ in range(2)] == [200, 404]
    item = client.get("/v1/history?product_id=MAT-1").json()["items"][0]
    assert (item["action"], item["by"]) == ("remove", "owner")
    assert client.post(f"/v1/history/{item['id']}/undo").json()["undoes"] == item["id"]
    assert client.get("/v1/files").json()["items"][0]["owners"] == ["MAT-1"]


def test_the_ranking_is_searched_and_filtered_and_an_overtaken_edit_refused(client, reported):
    client.patch("/v1/products/MAT-1", json={"sheet": {"cost": 500}}).raise_for_status()
    assert client.patch("/v1/products/MAT-1", json={"sheet": {"cost": 9}, "was": {"cost": 10}}).status_code == 409
    for query in ("q=felt", "verdict=reject", "limit=1&cursor=2"):
        page = client.get(f"/v1/ranking?{query}").json()
        assert ([(row["product_id"], row["rank"]) for row in page["items"]], page["next"]) == ([("MAT-1", 2)], None)


def test_a_change_of_figures_and_standing_is_one_item_and_is_refused_as_a_whole(client, stocked):
    address, flags = "/v1/products/CUP-1", {"watched": True, "archived": True}
    first = client.get(address).json()
    assert client.patch(address, json={"sheet": {"cost": "cheap"}, **flags}).status_code == 422
    assert client.get(address).json() == first
    client.patch(address, json={"sheet": {"cost": 12}, **flags}).raise_for_status()
    item = client.get("/v1/history").json()["items"][0]
    assert {change["field"] for change in item["changes"]} == {"cost", "watched", "standing"}
    client.post(f"/v1/history/{item['id']}/undo").raise_for_status()
    assert client.get(address).json() == first
