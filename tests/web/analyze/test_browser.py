"""The page as a visitor uses it, on a phone."""

import numpy as np
import polars as pl
import pytest

import fewdims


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


def check(page):
    page.click("button:text('Check my choices')")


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
    send(page, people=("e.csv", survey(people(5))))
    page.wait_for_selector("#notes")
    page.go_back()
    assert page.inner_text("h1").startswith("From texts")
    page.go_forward()
    page.click("text=Delete these uploads")


def test_marks_follow_names_when_going_back_after_a_replaced_file(page, survey, people):
    columns = {"PHQ9_total": [n % 9 for n in range(30)], "Age": range(20, 50)}
    send(page, people=("old.csv", survey(people(30), **columns)))
    mark(page, PHQ9_total="score")
    check(page)
    page.click("summary:text('Add or replace a file')")
    send(page, "Use these files", people=("paper.pdf", b"%PDF"))
    assert "cannot be read" in page.inner_text(".error")
    page.click("summary:text('Add or replace a file')")
    swapped = survey(people(30), **dict(reversed(columns.items())))
    send(page, "Use these files", people=("new.csv", swapped))
    for _ in range(2):
        page.go_back()
    check(page)
    assert page.inner_text("#people legend") == "new.csv"
    assert page.locator(".card legend").all_inner_texts() == ["PHQ9_total outcome"]
    assert page.get_by_label("Age", exact=True).input_value() == ""
    page.click("text=Delete these uploads")


def test_a_second_tab_keeps_the_first_one_s_upload(page, lab, survey, people):
    send(page, people=("first.csv", survey(people(5))))
    second = page.context.new_page()
    second.goto(f"{lab.url}/analyze")
    send(second, people=("second.csv", survey(people(5))))
    start(second)
    second.click("text=Delete the results now")
    check(page)
    assert "Read 5 people from first.csv" in page.inner_text("#notes")
    page.click("text=Delete these uploads")


def test_a_failed_and_a_finished_job_go_back_to_their_plan(page, lab, survey, people):
    copies = np.tile(people(2), (15, 1))  # only the job looks for these
    send(page, people=("copies.csv", survey(copies, y=range(30))))
    mark(page, y="score")
    check(page)
    start(page)
    assert "only 2 different people" in page.inner_text("#failure")
    assert fits(page)
    assert page.get_by_label("y", exact=True).input_value() == "score"
    right = ("right.csv", survey(people(30), y=range(30)))
    page.click("summary:text('Add or replace a file')")
    send(page, "Use these files", people=right)
    page.click("button[name=start]")
    page.click("summary:text('Go back to the plan')")
    finished = page.url
    send(page, "Open the plan", people=right)
    assert page.get_by_label("y", exact=True).input_value() == "score"
    assert page.input_value("[name=domain]") == "personality"
    assert lab.post(f"{finished}/delete").status_code == 303
    page.click("text=Delete these uploads")


def test_a_wrong_second_file_can_be_removed(page, lab, survey, people):
    strangers = pl.DataFrame({"user_id": [f"x{n}" for n in range(30)], "y": range(30)})
    send(page, people=("e.csv", survey(people(30))), outcomes=("wrong.csv", strangers))
    mark(page, y="score")
    check(page)
    assert "only 0 of its ids" in page.inner_text(".error")
    page.click("text=Remove this file")
    assert (page.inner_text(".error"), len(lab.kept())) == ("", 1)
    page.click("text=Delete these uploads")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_questionnaire_with_two_scales(browser, lab, survey, people, scripts):
    random = np.random.default_rng(0)
    steps = (random.integers(0, 3, 40) + random.integers(0, 2, (6, 40))).tolist()
    worry = ["Not at all", "Several days", "More than half the days", "Nearly every day"]
    weather = ["Stormy", "Grey", "Bright", "Glorious"]
    items = {f"Q6_{n + 1}": [weather[step] for step in steps[n]] for n in range(3)}
    items["Q6_2"] = [weather[3 - step] for step in steps[1]]
    items |= {f"Q7_{n + 1}": [worry[step] for step in steps[n + 3]] for n in range(3)}
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{lab.url}/analyze")
        send(page, people=("export.csv", survey(people(40), **items)))
        page.get_by_label("Sum as a scale: Q6").check()
        page.get_by_label("Sum as a scale: Q7").check()
        page.click("button[name=start]")
        assert "number them under" in page.inner_text(".error")
        for number, label in enumerate(weather):
            page.get_by_label(label, exact=True).fill(str(number))
        page.get_by_label("Name of the scale").first.fill("mood")
        check(page)
        assert "In mood, Q6_2 runs against" in page.inner_text(".card .warning")
        page.click("summary:has-text('Q6_1 to Q6_3')")
        page.get_by_label("reversed: Q6_2").check()
        with page.expect_download() as saved:
            page.click("text=Save the plan")
        assert [s.reversed for s in fewdims.load_plan(saved.value.path()).scales] == [("Q6_2",), ()]
        check(page)
        assert not page.locator(".warning").count()
        page.click("button[name=start]")
        page.wait_for_selector("#scores")
        found = pl.read_csv(lab.get(f"{page.url}/predictions.csv").content)
        page.click("text=Delete the results now")
    for name, own in {"mood": steps[:3], "Q7": steps[3:]}.items():
        totals = dict(found.filter(outcome=name).select("user_id", "observed").rows())
        assert totals == {f"p{n}": total for n, total in enumerate(np.sum(own, axis=0))}


def test_cancel_at_once(page):
    send(
        page,
        people=(
            "t.csv",
            pl.DataFrame({"id": range(900), "text": [f"{n} " * 300 for n in range(900)]}),
        ),
    )
    start(page)
    page.click("text=Stop and go back to the plan")
    assert page.input_value("[name=domain]") == "personality"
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
    mark(page, y="score")
    for _ in range(2):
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
    mark(page, a="new-scale", b="new-scale", a_long_name_for_an_outcome="score")
    mark(page, age="control", site="by")
    page.get_by_label("reversed: b").check()
    check(page)
    page.get_by_label("What it measures").first.select_option("-neuroticism")
    page.get_by_label("What it measures").last.select_option("stress")
    assert fits(page)
    start(page)
    assert "For scale, the average also took in" in page.inner_text("#methods")
    assert "partial r given age" in page.inner_text("#scores")
    assert "direction of -neuroticism" in page.inner_text("#methods")
    assert "By site" in page.inner_text("#scores")
    assert fits(page)
    predictor, job = lab.get(f"{page.url}/predictor.npz").content, page.url
    page.click("a:text-is('Report')")
    assert ("Cronbach" in page.content(), "By site" in page.content(), fits(page)) == (True,) * 3
    lab.post(f"{job}/delete")
    page.goto(f"{lab.url}/analyze")
    send(page, people=("new.csv", survey(people(9, 1))), predictor=("predictor.npz", predictor))
    start(page)
    page.wait_for_selector("a:text-is('Predictions')")
    found = pl.read_csv(lab.get(f"{page.url}/predictions.csv").content)
    assert (found.shape, found.columns[2]) == ((9, 3), "scale")
    page.click("text=Delete the results now")
