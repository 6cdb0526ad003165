import pytest

from shops import cli, cli_json


@pytest.mark.slow
def test_the_demo_ranks_plays_a_crisis_and_leaves_the_users_home_alone(tmp_path):
    document = cli_json("demo", "shown")
    verdicts = [report["verdict"] for report in document["reports"]]
    assert document["problems"] == []
    assert verdicts[0] == "test"
    assert set(verdicts) == {"test", "check", "quote", "watch", "unknown", "reject", "stop"}
    assert all("示例" in report["name"] for report in document["reports"])
    heard = {report["product_id"]: report["sentiment"] for report in document["reports"]}
    assert heard["B0DEMO0001"]["rivals"]["complaints"][0]["topic"] == "colour"
    assert (heard["B0DEMO0012"]["review_count"], len(heard["B0DEMO0012"]["hazards"]) > 0) == (40, True)
    assert not (tmp_path / "home").exists()
    assert "紧急重评" in cli("demo", "shown").stdout


def test_the_demo_refuses_a_folder_that_holds_other_files(tmp_path):
    (tmp_path / "mine/reports").mkdir(parents=True)
    assert cli("demo", "mine").exit_code == 2
    assert (tmp_path / "mine/reports").exists()
