import io

import pandas as pd
from compare.test_true_statements import sweep_with_trouble
from looking import chart, drawn
from playwright.sync_api import expect


def test_runs_that_are_set_aside_are_marked_and_joined_to_no_line(visit, publish, tmp_path):
    page = visit(publish(sweep_with_trouble(tmp_path / "runs"))("index"))
    figure = chart(page, "Reward by learning_rate")
    marks = {rows[0]["label"]: rows[0] for rows in drawn(figure, "symbol")}
    assert [marks[name]["state"] for name in ("brief", "fell", "blown")] == ["short", "broken", "failed"]
    assert len(marks) == 8 and marks["fell"]["y"] == 0 and "y" not in marks["blown"]
    assert [row["x"] for row in drawn(figure)[0]] == [1e-6, 2e-6, 4e-6, 8e-6, 2e-5]
    expect(figure).to_contain_text("A cross is a run that went wrong")
    figure.locator(".plot").press("End")
    expect(page.get_by_role("tooltip")).to_contain_text("failed")
    with page.expect_download() as download:
        figure.get_by_role("button", name="CSV").click()
    reasons = pd.read_csv(io.BytesIO(download.value.path().read_bytes())).set_index("run")["set aside"]
    assert reasons["fell"].startswith("collapsed") and reasons.count() == 3
