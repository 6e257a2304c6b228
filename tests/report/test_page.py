"""The report in a real browser."""

import base64

import pytest

from framebench.report.html import write_report
from tests.support.system import need


@pytest.fixture(scope="module")
def browser():
    from scripts.screenshot_report import chromium, find_chromium

    need(find_chromium(), "no chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def both(runs, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "both.html"
    write_report([runs.ladder.run, runs.odd.run], path)
    return path


@pytest.fixture
def visit(browser):
    """Opens a page; the test fails if it logs anything, throws, or asks for another file."""
    page, trouble, files = browser.new_page(), [], []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("request", lambda request: files.append(request.url))

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    assert trouble == []
    assert [url for url in files if not url.startswith("data:")] == [page.url]
    page.close()


def matching(page):
    return int(page.inner_text("#count").rpartition(" ")[2].replace(",", ""))


def test_every_part_is_there_and_the_filters_work(visit, runs):
    page, scores = visit(runs.ladder.report), list(runs.ladder.run.scores())
    parts = {
        "Verdict",
        "The ladder",
        "Blame",
        "Scorecard",
        "Direction bias",
        "Leaderboard",
        "Frames",
    }
    assert parts | {"Heat map of failed moves"} <= set(page.locator("h3").all_inner_texts())
    assert page.inner_text(".verdict b") == runs.ladder.summary.verdict[0].claim
    assert matching(page) == len(scores)

    page.select_option("#filter-view", "mark-wrong")
    page.select_option("#filter-outcome", "wrong")
    wrong = [
        one for one in scores if (one.view, one.status, one.correct) == ("mark-wrong", "ok", False)
    ]
    assert matching(page) == len(wrong) > 10
    page.click("#next")
    assert wrong[10].frame_id in page.inner_text(".reply")

    page.select_option("#filter-view", "")
    page.select_option("#filter-outcome", "")
    page.select_option("#filter-cause", "perception")
    assert matching(page) == runs.ladder.summary.blame.counts["perception"]
    page.fill("#search", "no reply says this")
    assert page.inner_text("#count") == "No reply matches."

    spots = page.locator(".maps title").all_text_contents()
    assert sum(int(spot.split()[0]) for spot in spots) == runs.ladder.summary.blame.failures


def test_the_browser_shows_exactly_what_was_sent(visit, runs):
    page, run = visit(runs.ladder.report), runs.ladder.run
    page.select_option("#filter-view", "mark-walls")
    line = next(one for one in run.scores() if one.view == "mark-walls")
    (message,) = run.prompt(line)
    card = page.locator(".reply").first
    picture = card.locator(".pictures img")
    assert base64.b64decode(picture.get_attribute("src").partition(",")[2]) == message.parts[0]
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") == 480
    assert card.locator("details pre").all_text_contents() == list(message.parts[1:])
    assert card.locator(".said").text_content() == line.reply


def test_markup_stays_text_and_an_incomplete_run_says_so(visit, runs, both):
    page = visit(both)
    assert "<i>m</i>" in page.inner_text("#leaderboard")
    assert page.inner_text("#leaderboard").count("(incomplete)") == 1
    assert not page.is_visible(".notice")
    page.locator("#tabs button").last.click()
    assert page.inner_text(".notice").startswith("Incomplete run: 78 of 80")

    page.select_option("#filter-run", index=1)
    assert page.locator(".said").all_text_contents()[1:3] == ["<b>down</b>", runs.reply]
    assert page.evaluate("window.ran") is None
    assert page.locator("i:not(.key), .said *").count() == 0

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
