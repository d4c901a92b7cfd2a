"""What `--anonymize` makes of an author's front matter, links, labels and dates."""

import base64
import io
import json
import re
import subprocess

import pytest
from PIL import ExifTags, Image
from support import contents, learning, runcard, write, write_run


@pytest.fixture
def runs(tmp_path):
    for seed, name in enumerate(["dense_wombat_seed1", "dense_wombat_seed2", "quokka_sparse"]):
        write_run(tmp_path / "runs" / name, learning(seed=seed))
    return tmp_path / "runs"


def anonymous(runs, text, command="build", out="out"):
    write(runs / "report.md", text)
    return runcard(command, runs, "-o", runs.parent / out, "--anonymize")


def written(runs):
    return repr(contents(runs.parent / "out")).lower()


def front_page(runs):
    return (runs.parent / "out/index.html").read_text()


def refused_lines(outcome):
    return [int(line) for line in re.findall(r"report\.md, line (\d+): '", outcome.err)]


FRONT_MATTER = """---
title: Sparse rewards
author:
  - name: Zorvath Plim
    affiliation: Snark Institute
Date: 2026-03-14
email: zp@snark.example
funding: Jubjub grant 7
abstract: They work.
---
"""


def test_front_matter_keeps_only_what_is_about_the_work(runs):
    assert anonymous(runs, FRONT_MATTER + "Text.").err == ""
    assert not re.search("zorvath|snark|2026-03|jubjub", written(runs))
    assert "Sparse rewards" in front_page(runs) and "They work." in front_page(runs)
    runcard("build", runs, "-o", runs.parent / "out")
    assert "Zorvath Plim" in front_page(runs)


def test_the_names_in_the_front_matter_are_looked_for_in_the_text(runs):
    text = FRONT_MATTER.replace("They work", "By Zorvath Plim") + "Fine.\nAt the snark-institute."
    assert refused_lines(anonymous(runs, text)) == [9, 12]


def test_an_anonymous_author_is_no_name(runs):
    assert anonymous(runs, "---\nauthor: Anonymous\n---\nAn anonymous text.\n\nAuthors: We agree.").err == ""


@pytest.mark.parametrize("text", ["---\ntitle: A: B\nauthor: Plim\n---\n", "# A\n\n**Authors:** Z. Plim"])
def test_a_byline_that_is_shown_as_text_is_refused(runs, text):
    assert refused_lines(anonymous(runs, text)) == [3]


def test_the_names_that_git_knows_are_looked_for(runs):
    remote = ["remote", "add", "origin", "git@github.com:plimlab/code.git"]
    for command in (["init", "-q"], ["config", "user.name", "Zorvath Plim"], remote):
        subprocess.run(["git", *command], cwd=runs.parent, check=True)
    assert refused_lines(anonymous(runs, "Fine.\nZorvath Plim ran it\nat PlimLab.")) == [2, 3]


@pytest.mark.parametrize(
    "link",
    [
        "[best](#run-quokka-sparse)",
        "[best](#run-Quokka_sparse)",
        "[best](./run-quokka-sparse.html)",
        '<a href="#run-quokka-sparse">best</a>',
        "[best][1]\n\n[1]: run-quokka-sparse.html#run-quokka-sparse--reward",
    ],
)
def test_a_link_leads_to_the_renamed_run(runs, link):
    assert anonymous(runs, link).err == ""
    assert re.search(r'<a href="run-run-3\.html[^"]*">best</a>', front_page(runs))
    assert "quokka" not in written(runs)


def test_a_link_to_compare_ticks_the_renamed_runs(runs):
    assert anonymous(runs, "[both](compare.html#compare?runs=quokka-sparse~dense-wombat-seed1)").err == ""
    assert 'compare?runs=run-3~run-1">both' in front_page(runs)


def test_a_link_follows_its_run_where_another_takes_its_name(runs):
    write_run(runs / "run_1", learning(seed=7))
    assert anonymous(runs, "[last](#run-run-1)", out="a.html").status == 0
    assert '<a href="#run-run-4">last</a>' in (runs.parent / "a.html").read_text()


def test_a_link_and_a_label_follow_a_run_to_its_display_name(runs):
    write(runs / "runcard.toml", '[runs.quokka_sparse]\nname = "Ours"')
    write(runs / "report.md", '[best](#run-quokka-sparse)\n\n{{ table labels="quokka_sparse: Thin" }}')
    assert runcard("build", runs, "-o", runs.parent / "out").err == ""
    assert re.search(r'<a href="run-ours\.html[^"]*">best</a>', front_page(runs))


@pytest.mark.parametrize("address", ["#run-quokka-sparse", "run-quokka-sparse.html", "#run-quoka"])
def test_the_warning_about_a_dead_link_names_no_run(runs, address):
    outcome = anonymous(runs, f"{{{{ automatic off }}}}\n\n[best]({address})")
    assert outcome.status == 0 and "line 3: a link leads to no heading or page" in outcome.err
    assert "quok" not in written(runs)


@pytest.mark.parametrize("verb", ["chart reward", "table reward", "differences reward"])
def test_labels_go_on_naming_runs_and_groups(runs, verb):
    for seed in (1, 2):
        write_run(runs / f"numbat_seed{seed}", learning(seed=seed + 4))
    labels = "numbat (n=2): Striped" if "differences" in verb else "numbat: Striped, quokka_sparse: Thinned"
    outcome = anonymous(runs, f'{{{{ {verb} labels="{labels}" }}}}')
    assert outcome.status == 0, outcome.err
    assert "Striped" in front_page(runs) and ("differences" in verb or "Thinned" in front_page(runs))
    assert not re.search("quokka|numbat", written(runs))


def test_a_name_is_found_in_any_spelling(runs):
    write_run(runs / "high_entropy", learning(seed=9))
    leaks = ["quokka-sparse", "Quokka Sparse", "QuokkaSparse", "old_quokka_sparse_v2", "High-Entropy"]
    assert refused_lines(anonymous(runs, "\n".join([*leaks, "A high entropy."]))) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("address", ["plots/quokka-sparse.pdf", "a/quokka%20sparse", "//a.example/numbat_v2"])
def test_a_name_is_found_in_an_address(runs, address):
    write_run(runs / "numbat", learning(seed=9))
    outcome = anonymous(runs, f"[plot]({address})")
    assert outcome.status == 2 and "(a run's name)" in outcome.err


@pytest.mark.parametrize(
    "leaks",
    [
        ["March 2026", "mar. 2026", "Sept '26", "March 3rd", "3 March", "the 3rd of May", "Dec 24"],
        ["3/14/26", "14/3/26", "14.03.26", "03-14-26", "03/2026", "2026-03", "March 3rd, 2026"],
        ["https://orcid.org/0000-0002-1825-0097", "0000-0002-1825-0097", "www.linkedin.com/in/zp"],
        ["[me](https://x.com/zp)", "https://Twitter.com/zp", "https://cs.uni.example/~zp/", "a.edu/%7Ezp"],
        ["https://scholar.google.de/citations?user=a", "https://social.example/@zp", "GitHub.com/zp"],
    ],
)
def test_partial_dates_and_personal_links_are_refused_once_and_can_be_allowed(runs, leaks):
    text = "\n".join(f"See {leak} there." for leak in leaks)
    outcome = anonymous(runs, text)
    assert sorted(refused_lines(outcome)) == list(range(1, len(leaks) + 1))
    write(runs / "runcard.toml", outcome.err[outcome.err.index("[anonymize]") :])
    assert anonymous(runs, text).status == 0


def test_lists_versions_and_benchmarks_are_no_dates(runs):
    scores = {"results": {"hmmt_feb_2025": {"alias": "hmmt_feb_2025", "acc,none": 0.5}}, "configs": {}}
    write(runs / "quokka_sparse/results.json", json.dumps(scores))
    text = """Split 80/10/10, pass@1/5/25, ranks 8/16/24, 5/10/20 shots, torch 2.10.21, 2048/12 and AIME 2024.
        It may 3 times fail, as 2 may. See https://netflix.com/a and arXiv 2603.12345, on HMMT Feb 2025."""
    assert anonymous(runs, text).err == ""


def test_where_a_photo_was_taken_is_left_out_of_any_report(runs):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (47.0, 22.0, 35.0)}
    Image.new("RGB", (4, 2)).save(runs / "board.jpg", exif=exif)
    Image.new("RGB", (4, 2)).save(runs / "plot.jpg")
    write(runs / "report.md", "![a](board.jpg) ![b](plot.jpg)")
    assert runcard("build", runs, "-o", runs.parent / "out").status == 0
    photo, plot = map(base64.b64decode, re.findall(r'<img src="data:[^,]+,([^"]+)', front_page(runs)))
    assert not Image.open(io.BytesIO(photo)).getexif()
    assert plot == (runs / "plot.jpg").read_bytes()


@pytest.mark.parametrize("text", ["In **March** 2026.", "The *quokka* sparse run."])
def test_emphasis_hides_nothing(runs, text):
    assert "could identify you" in anonymous(runs, text).err
