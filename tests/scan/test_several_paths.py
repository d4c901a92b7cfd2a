import pytest
from support import learning, runcard, write, write_run


@pytest.mark.parametrize(
    "private",
    [
        'hide_runs = ["*secret"]',
        'hide_metrics = ["grad_norm"]',
        "[samples]\ninclude = false",
        '[anonymize]\nwords = ["our lab"]',
    ],
)
def test_what_a_later_path_keeps_private_is_not_published(tmp_path, private):
    first, second = tmp_path / "first", tmp_path / "second"
    for seed, folder in enumerate([first / "a", second / "b", second / "secret"]):
        write_run(folder, learning(seed=seed))
    write(first / "runcard.toml", 'title = "Both"')
    write(second / "runcard.toml", private)
    outcome = runcard("build", first, second, "-o", tmp_path / "site")
    assert outcome.status == 2 and "keeps more private" in outcome.err and not (tmp_path / "site").exists()
    write(first / "runcard.toml", private)
    assert runcard("build", first, second, "-o", tmp_path / "site").status == 0
