FIRE = {"product_id": "CUP-1", "text": "有买家说充电时起火了"}


def test_a_dry_run_tells_what_would_follow_and_stores_nothing(client, stocked):
    foreseen = client.post("/v1/crises/dry-run", json=FIRE).json()
    assert (foreseen["event"]["hazards"], foreseen["report"]["verdict"]) == (["fire"], "stop")
    assert client.get("/v1/crises").json()["items"] == []


def test_a_crisis_is_corrected_and_withdrawn_by_whoever_has_seen_it(client, stocked):
    home = client.post("/v1/crises", json=FIRE).headers["location"]
    assert client.post("/v1/crises", json=FIRE).json()["repeated"]
    assert client.post(f"{home}/correct", json={"negative_notes": 4, "revision": 1}).status_code == 202
    assert [event["replaced"] for event in client.get(home).json()["events"]] == [True, False]
    assert client.post(f"{home}/withdraw?revision=1").status_code == 409
    assert client.post(f"{home}/withdraw?revision=2").json()["status"] == "withdrawn"
    assert client.post(f"{home}/correct", json={"negative_notes": 5}).status_code == 409
