"""A report as a real kernel shows it."""

import nbformat
from looking import chart, drawn
from nbclient import NotebookClient
from playwright.sync_api import expect
from support import HOSTILE, learning, write, write_run


def test_a_report_shows_itself_in_a_notebook(visit, tmp_path):
    for seed, name in enumerate(("first", "second")):
        write_run(tmp_path / "runs" / name, learning(seed=seed))
    sources = [
        f"import runcard; report = runcard.report('runs', {HOSTILE!r}); report",
        "report.chart('reward')",
        "report.table('reward')",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (report,), (curves,), (table,) = ([each.data["text/html"] for each in c.outputs] for c in notebook.cells)
    assert "vegaEmbed" in curves and "<td>second</td>" in table

    frame = visit(write(tmp_path / "notebook.html", f'<meta charset="utf-8">{report}').as_uri()).frames[1]
    expect(frame.locator(".current h1")).to_have_text(HOSTILE)
    frame.locator(".current").get_by_role("link", name="second").first.click()
    expect(frame.locator(".current h1")).to_have_text("second")
    assert len(drawn(chart(frame, "Reward"))[0]) == 60
