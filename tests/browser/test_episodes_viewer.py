import pytest
from agent_runs import answered, call, write_agent
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import HOSTILE


def episode(step, luck):
    if step == 7 and luck < 0.5:
        return call("rare")
    return answered(f"Error: {HOSTILE}" if luck < 0.1 else f"{'a long passage ' * 300}needle")


@pytest.fixture(scope="module")
def agent(publish, tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    write_agent(runs / "one", episode)
    return publish(runs)


def test_every_number_on_tools_leads_to_episodes(visit, agent):
    page = visit(agent("run-one"))
    links = page.locator(".current .tool-use a")
    assert links.count() >= 10
    for link in links.all():
        link.click()
        wanted = link.get_attribute("href").partition("filter=")[2]
        expect(page.locator(".current .samples [name=filter]")).to_have_value(wanted)
        expect(page.locator(".current .completions > div").first).to_be_visible()


def test_a_long_result_is_folded_until_it_is_searched_and_an_error_stays_text(visit, agent):
    page = visit(agent("run-one"))
    result = page.locator(".current .fold + pre").first
    expect(result).to_have_count(1)
    expect(result).to_be_hidden()
    page.locator(".current .fold").first.click()
    expect(result).to_be_visible()
    page.locator(".current .samples [name=search]").fill("needle")
    expect(result.locator("mark")).to_have_text("needle")
    expect(result).to_be_visible()
    page.locator(".current .samples [name=search]").fill("")
    page.locator(".current .samples [name=filter]").select_option("errors")
    expect(page.locator(".current .troubled pre").first).to_have_text(f"Error: {HOSTILE}")
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    assert [found for found in violations if found["impact"] in ("serious", "critical")] == []
