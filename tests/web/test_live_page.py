"""`derive serve`, in Chromium."""

import pytest

from derive.web.texts import examples, page_words

expect = pytest.importorskip("playwright.sync_api").expect

# The emoji is two UTF-16 units, so an offset counted in characters would cut the repair in the wrong place.
OPENING = "🙂 Let $A \\in \\mathbb{R}^{n \\times n}$ and $B \\in \\mathbb{R}^{n \\times n}$.\n\n"
MISTAKE = r"$$ (AB)^\top = A^\top B^\top $$"
# Long enough that the page asks again even while an earlier answer is still on its way.
UNDER_A_PAUSE_MS = 1000
REFUSE_STORAGE = "Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError'); }; 0"


@pytest.fixture
def page(visit, address):
    page = visit(address)
    expect(page.locator("#summary .overview")).to_be_visible()
    return page


def write(page, text, document="draft"):
    page.select_option("#picker", document)
    page.fill("#editor", text)


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    expect(tab.locator("#editor")).to_be_editable()
    return tab


def test_a_typed_mistake_is_flagged_repaired_and_the_repair_undone(page):
    write(page, OPENING)
    page.locator("#editor").press_sequentially(MISTAKE)
    expect(page.locator("#lines > .wrong")).to_have_text(MISTAKE)
    expect(page.locator("#lines .fault").first).to_be_visible()
    page.get_by_role("button", name="Apply the repair").click()
    expect(page.locator(".row.proved summary")).to_contain_text("proved")
    expect(page.locator(".headline")).to_contain_text("Every step holds.")
    repaired = page.input_value("#editor")
    assert repaired.replace(" ", "").startswith((OPENING + r"$$(AB)^\top=B").replace(" ", ""))
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator("#editor")).to_have_value(OPENING + MISTAKE)
    page.get_by_role("button", name="Redo").click()
    expect(page.locator("#editor")).to_have_value(repaired)


# Nothing is lost


def test_a_draft_survives_a_look_at_an_example_and_a_reload(page):
    write(page, OPENING + MISTAKE)
    page.select_option("#picker", label="The hat matrix is a projection")
    expect(page.locator(".headline")).to_contain_text("Every step holds.")
    page.select_option("#picker", "draft")
    page.reload()
    expect(page.locator("#editor")).to_have_value(OPENING + MISTAKE)
    expect(page.locator(".row.wrong")).to_be_visible()


def test_an_older_tab_takes_up_the_newer_text(page):
    write(page, "first")
    another_tab(page).fill("#editor", "first and second")
    expect(page.locator("#editor")).to_have_value("first and second")
    page.locator("#editor").press("!")
    page.reload()
    expect(page.locator("#editor")).to_have_value("first and second!")


def test_a_tab_that_missed_a_change_keeps_both_texts(page):
    write(page, "older")
    page.evaluate("localStorage.setItem('derive:text:draft', 'newer')")  # a tab is not told of its own writes
    page.locator("#editor").press("!")
    expect(page.locator("#storage")).to_contain_text("Another tab had changed this text")
    expect(page.locator("#editor")).to_have_value("older!")
    page.select_option("#picker", index=1)
    expect(page.locator("#editor")).to_have_value("newer")


@pytest.mark.parametrize("slow", ["**/live.js", "**/api/texts"])
def test_a_key_pressed_while_the_page_loads_leaves_the_draft(page, slow):
    write(page, "my work")
    held = []
    page.route(slow, lambda route: held.append(route))
    with page.expect_request(slow):
        page.reload(wait_until="commit")
    page.locator("#editor").press("x")
    held[0].continue_()
    expect(page.locator("#editor")).to_have_value("my work")


def test_restoring_an_example_can_be_undone_even_after_a_look_elsewhere(page):
    example = page.input_value("#picker")
    page.fill("#editor", "my changes")
    page.get_by_role("button", name="Restore the example").click()
    expect(page.locator("#editor")).to_have_value(examples()[0]["text"])
    page.select_option("#picker", "draft")
    page.select_option("#picker", example)
    page.get_by_role("button", name="Undo").click()
    page.reload()
    expect(page.locator("#editor")).to_have_value("my changes")


def test_a_storage_failure_stays_on_view_and_the_text_stays_in_the_tab(page):
    page.evaluate(REFUSE_STORAGE)
    write(page, OPENING + MISTAKE)
    expect(page.locator(".row.wrong")).to_have_count(1)
    page.select_option("#picker", label="The hat matrix is a projection")
    expect(page.locator(".headline")).to_contain_text("Every step holds.")
    expect(page.locator("#storage")).to_contain_text("not keeping your text")
    page.select_option("#picker", "draft")
    expect(page.locator("#editor")).to_have_value(OPENING + MISTAKE)
    page.click("#editor")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    warning.value.accept()


@pytest.mark.parametrize("target", [".formula", ".findings a", ".actions .locate"])
def test_a_key_after_a_click_in_the_preview_erases_nothing(page, target):
    write(page, OPENING + MISTAKE)
    expect(page.locator(".findings")).to_contain_text("line 3")
    page.locator(target).click()
    page.keyboard.press("Space")
    opening, formula = page.input_value("#editor").split("\n\n")
    assert opening + "\n\n" == OPENING
    assert len(formula) == len(MISTAKE) + 1


def test_a_file_is_opened_beside_the_draft_and_saved_under_its_name(page):
    write(page, "my work")
    content = "Déjà vu, élève : $a + a = 2a$ % $a = 3a$\r\n".encode("cp1252")
    page.set_input_files("#file", {"name": "notes.tex", "mimeType": "text/plain", "buffer": content})
    expect(page.locator("#preview article")).to_contain_text("Déjà vu")
    expect(page.locator(".counts")).to_have_text("✓1 proved")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    assert download.value.suggested_filename == "notes.tex"
    assert download.value.path().read_text(encoding="utf-8") == "Déjà vu, élève : $a + a = 2a$ % $a = 3a$\n"
    page.select_option("#picker", "draft")
    expect(page.locator("#editor")).to_have_value("my work")


# The page is calm


def test_typing_correct_work_key_by_key_shows_no_finding_and_moves_nothing(page):
    page.clock.install()  # the page's pause then passes only when the test says so, however slow the machine
    write(page, "Let $X \\in \\mathbb{R}^{n \\times d}$, $y \\in \\mathbb{R}^n$ and $w \\in \\mathbb{R}^d$.\n\n")
    expect(page.locator("#preview article")).to_contain_text("Let")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    places = "[...document.querySelectorAll('#editor, #preview p')].slice(0, 2).map(e => e.getBoundingClientRect().top)"
    before = page.evaluate(places)
    for key in "$$ J(w) = \\|y - Xw\\|^2 $$\nSo $J(w) = y^T y - 2 w^T X^T y + \\|Xw\\|^2$.":
        page.keyboard.type(key)
        with page.expect_response("**/api/check") as answer:
            page.clock.run_for(UNDER_A_PAUSE_MS)
        assert {step["tone"] for step in answer.value.json()["steps"]} <= {"given", "proved"}
        assert page.locator("#preview pre, main :is(.wrong, .unchecked):not(.badge)").count() == 0
        assert page.evaluate(places) == before
    expect(page.locator(".headline")).to_contain_text("Every step holds.")


@pytest.mark.parametrize("ending", ["pause", "leave"])
def test_the_formula_under_the_caret_is_judged_after_a_pause_or_on_leaving_it(page, ending):
    page.clock.install()
    write(page, OPENING + "$$ A + A = 2A $$")
    expect(page.locator(".headline")).to_contain_text("Every step holds.")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    for key in ["ArrowLeft"] * 3 + ["B"]:
        page.keyboard.press(key)
    page.clock.run_for(UNDER_A_PAUSE_MS)
    expect(page.locator(".headline")).to_contain_text("when you pause")
    expect(page.locator(".row summary")).to_have_count(0)
    if ending == "pause":
        page.clock.run_for(2000)
    else:
        page.keyboard.press("ArrowUp")
    expect(page.locator(".row.wrong")).to_be_visible()


def test_the_preview_follows_the_caret_and_a_finding_leads_to_its_line(page):
    write(page, OPENING + "We have.\n\n" * 60 + "$$ A + A = 3A $$")
    expect(page.locator(".findings")).to_contain_text("line 123")
    expect(page.locator(".row.wrong .formula")).to_be_in_viewport()
    page.keyboard.press("ControlOrMeta+Home")
    expect(page.locator("#preview p").first).to_be_in_viewport()
    page.locator(".findings a").click()
    expect(page.locator("#lines > .wrong")).to_be_in_viewport()
    expect(page.locator(".evidence.wrong")).to_be_in_viewport()


def test_evidence_that_was_closed_stays_closed_when_steps_are_added_above(page):
    write(page, OPENING + MISTAKE)
    expect(page.locator(".findings")).to_contain_text("line 3")
    page.locator(".row.wrong summary").click()
    page.fill("#editor", OPENING + "$$ A + A = 2A $$\n\n" + MISTAKE)
    expect(page.locator(".findings")).to_contain_text("line 5")
    expect(page.locator(".evidence.wrong")).to_be_hidden()


def test_the_bracket_beside_the_caret_shows_its_partner(page):
    write(page, r"$\frac{(a)}{b}")
    expect(page.locator("#lines .paired")).to_have_text(["{", "}"])
    page.keyboard.type(")")
    expect(page.locator("#lines .unpaired")).to_have_text(")")
    expect(page.locator("#lines .command")).to_have_text(r"\frac")


# The rest


def test_the_report_can_be_downloaded(page):
    write(page, OPENING + MISTAKE)
    page.select_option("#lang", "fr")
    with page.expect_download(timeout=120_000) as download:
        page.click("#download")
    assert download.value.suggested_filename == "report.html"
    assert "1 étape est fausse." in download.value.path().read_text(encoding="utf-8")


def test_unfinished_work_on_an_exercise_is_not_green(page):
    write(page, r"$$ \alpha = (X^T X)^{-1} X^T y $$", document="exercise:ols")
    expect(page.locator(".statement article math").first).to_be_visible()
    expect(page.locator(".overview.slip .headline")).to_contain_text("show the working")


def test_a_french_browser_gets_a_french_page(visit, address):
    page = visit(address, locale="fr-FR")
    expect(page.locator(".headline")).to_contain_text("1 étape est fausse.")
    expect(page.locator("#editor")).to_have_value(examples("fr")[0]["text"])
    page.select_option("#picker", label="Les moindres carrés ordinaires")
    expect(page.locator(".statement")).to_contain_text("Les cibles sont")
    controls = page.locator("header").inner_text().splitlines()
    assert "Enregistrer" in controls
    english = set(page_words("en").values()) - set(page_words("fr").values())
    assert [words for words in english if words in controls] == []


def test_typed_html_stays_text(page):
    write(page, "<img src=x onerror=alert(1)> typed")
    expect(page.locator("#preview article")).to_have_text("<img src=x onerror=alert(1)> typed")
