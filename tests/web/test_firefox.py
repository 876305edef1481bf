"""`derive serve` in the system's Firefox, which is driven by Mozilla's Marionette as Playwright needs its own build."""

import shutil

import pytest

marionette = pytest.importorskip("marionette_driver.marionette")
from marionette_driver import Wait  # noqa: E402
from marionette_driver.keys import Keys  # noqa: E402

MISTAKE = "Let $A, B \\in \\mathbb{R}^{n \\times n}$.\n\n$$ (AB)^T = A^T B^T $$"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or pytest.skip("no firefox-esr on PATH")
    folder = tmp_path_factory.mktemp("firefox")
    driver = marionette.Marionette(
        bin=program, port=0, headless=True, gecko_log=str(folder / "log"), workspace=str(folder), startup_timeout=240
    )
    driver.start_session()
    driver.timeout.implicit = 60
    yield driver
    driver.quit(in_app=False, clean=True)


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def load(firefox, address):
    firefox.navigate(address)
    return find(firefox, "#editor:not([readonly])")


def wait_for_text(firefox, text):
    Wait(firefox, timeout=60).until(lambda _: find(firefox, "#editor").get_property("value") == text)


@pytest.fixture
def editor(firefox, address):
    load(firefox, address)
    firefox.execute_script("localStorage.clear(); localStorage.setItem('derive:chosen', 'draft')", sandbox=None)
    return load(firefox, address)


def test_a_typed_mistake_is_repaired_and_the_repair_undone(firefox, editor):
    editor.send_keys(MISTAKE)
    find(firefox, ".overview.wrong")
    find(firefox, ".actions .repair").click()
    find(firefox, ".overview.proved")
    editor.send_keys(Keys.CONTROL, "z")
    wait_for_text(firefox, MISTAKE)


def test_a_key_after_a_click_on_a_formula_erases_nothing(firefox, editor):
    editor.send_keys(MISTAKE)
    find(firefox, ".overview.wrong")
    find(firefox, ".formula").click()
    firefox.actions.sequence("key", "keyboard").send_keys(" ").perform()
    wait_for_text(firefox, MISTAKE.replace("$$ (", "$$  ("))


def test_an_older_tab_takes_up_the_newer_text_which_survives_a_reload(firefox, editor, address):
    editor.send_keys("first")
    older = firefox.current_window_handle
    firefox.switch_to_window(firefox.open("tab")["handle"])
    load(firefox, address).send_keys(Keys.END, " and second")
    firefox.close()
    firefox.switch_to_window(older)
    wait_for_text(firefox, "first and second")
    firefox.refresh()
    wait_for_text(firefox, "first and second")
