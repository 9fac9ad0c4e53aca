"""The page as a visitor uses it, on a phone."""

import polars as pl
import pytest


@pytest.fixture
def page(browser, lab):
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{lab.url}/analyze")
        yield page
        assert not lab.kept()


def send(page, button="Check the columns", **files):
    for field, (name, content) in files.items():
        content = content if isinstance(content, bytes) else content.write_csv().encode()
        page.set_input_files(f"[name={field}]", {"name": name, "mimeType": "", "buffer": content})
    page.click(f"button:text('{button}')")


def mark(page, **marks):
    for column, value in marks.items():
        page.get_by_label(column, exact=True).last.select_option(value)


def start(page):
    if page.locator("[name=domain]").count():
        page.select_option("[name=domain]", "personality")
    page.click("button[name=start]")


def fits(page):
    hidden = (
        "[...document.querySelectorAll('main > .scroll:first-of-type')].some(e => "
        "e.scrollWidth > e.clientWidth)"
    )
    return page.evaluate("document.documentElement.scrollWidth") <= 360 and not page.evaluate(
        hidden
    )


def test_back_after_a_wrong_file_and_a_second_upload(page, survey, people):
    send(page, people=("paper.pdf", b"%PDF"))
    assert "cannot be read" in page.inner_text(".error")
    for _ in range(2):
        send(page, people=("e.csv", survey(people(5))))
        page.wait_for_selector("#notes")
        page.go_back()
        assert page.inner_text("h1").startswith("From texts")
    send(page, people=("e.csv", survey(people(5))))
    start(page)
    page.click("text=Delete the results now")


def test_cancel_at_once(page):
    send(
        page,
        people=(
            "t.csv",
            pl.DataFrame({"id": range(900), "text": [f"{n} " * 300 for n in range(900)]}),
        ),
    )
    start(page)
    page.click("text=Cancel and delete")
    page.wait_for_timeout(500)
    assert (page.inner_text("aside"), page.inner_text(".error")) == (
        "The job and its files are deleted.",
        "",
    )


def test_wrong_embeddings_and_unconfirmed_pairing(page, survey, people):
    send(page, people=("e.csv", survey(people(30)[:, ::-1].copy())))
    assert "not roberta-base" in page.inner_text(".error")
    page.click("text=Add or replace a file")
    scores = pl.DataFrame({"nr": range(30, 0, -1), "y": [n % 7 for n in range(30)]})
    send(
        page,
        "Use these files",
        people=("right.csv", survey(people(30), user_id=None)),
        outcomes=("o.csv", scores),
    )
    for _ in range(3):
        start(page)
        assert page.inner_text("h1") == "Check the columns"
    page.check("[name=by_order]")
    start(page)
    page.click("text=Delete the results now")


def test_every_analysis_and_then_new_people(page, lab, survey, people, signal):
    X = people(60)
    items = {"a": signal(X).round() + 5, "b": 5 - signal(X).round()}
    send(
        page,
        people=(
            "e.csv",
            survey(
                X,
                a_long_name_for_an_outcome=signal(X, 2),
                age=range(60),
                site=["x", "y"] * 30,
                **items,
            ),
        ),
    )
    mark(page, a="item", b="reversed", a_long_name_for_an_outcome="score", age="control", site="by")
    page.locator(".like:visible").select_option("-neuroticism")
    page.click("summary:text('More choices')")
    page.get_by_label("What the scale measures").select_option("stress")
    assert fits(page)
    start(page)
    assert "For scale, the average also took in" in page.inner_text("#methods")
    assert "partial r given age" in page.inner_text("#scores")
    assert "direction of -neuroticism" in page.inner_text("#methods")
    predictor, job = lab.get(f"{page.url}/predictor.npz").content, page.url
    page.click("a:text-is('Report')")
    assert ("Cronbach" in page.content(), "By site" in page.content(), fits(page)) == (True,) * 3
    lab.post(f"{job}/delete")
    page.goto(f"{lab.url}/analyze")
    send(page, people=("new.csv", survey(people(9, 1))), predictor=("predictor.npz", predictor))
    start(page)
    page.wait_for_selector("a:text-is('Predictions')")
    found = pl.read_csv(lab.get(f"{page.url}/predictions.csv").content)
    assert (found.shape, found.columns[1]) == ((9, 3), "scale")
    page.click("text=Delete the results now")
