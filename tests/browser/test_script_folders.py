"""The browser code is put together from its folders, with no list of files."""

import shutil

from looking import chart
from support import learning, write_run

import runcard as api
from runcard.present.pages import environment


def test_every_script_and_style_reaches_the_page():
    shipped = environment.boot_script() + environment.script() + environment.stylesheet()
    files = [*environment.STATIC.rglob("*.js"), *environment.STATIC.rglob("*.css")]
    left_out = [file.name for file in files if file.read_text(encoding="utf-8") not in shipped]
    assert files and left_out == []


def test_the_order_of_the_scripts_within_a_folder_does_not_matter(visit, tmp_path, monkeypatch):
    static = shutil.copytree(environment.STATIC, tmp_path / "static")
    for position, file in enumerate(sorted(static.glob("*/*.js"), reverse=True)):
        file.rename(file.with_name(f"{position:03}-{file.name}"))
    monkeypatch.setattr(environment, "STATIC", static)
    write_run(tmp_path / "runs", learning())
    page = visit(api.build(tmp_path / "runs", tmp_path / "report.html").as_uri())
    assert chart(page, "Reward").locator(".role-mark.mark-line path").count() > 0
