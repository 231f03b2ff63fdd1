"""The served explorer and the saved report in Firefox, driven through geckodriver."""

import shutil
from io import BytesIO

import numpy as np
import pytest
from matplotlib.image import imread

import popviz as pv
from tests.browser.driver import PATIENCE, SCREEN
from tests.browser.served import serving
from tests.browser.upload_page import write_ssrs

webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")

# The views live in shadow roots, which a plain selector does not enter.
FIND = """
const [selector, text] = arguments
const within = (root) => [...root.querySelectorAll("*")]
  .flatMap((el) => (el.shadowRoot ? [el, ...within(el.shadowRoot)] : [el]))
return within(document).find((el) => el.matches(selector) && el.textContent.includes(text)
  && (el.type === "file" || el.checkVisibility()) && (!el.dataset.view || el.popviz))
"""
NOTE_ERRORS = """
window.errors = []
addEventListener("error", ({message}) => errors.push(message))
addEventListener("unhandledrejection", ({reason}) => errors.push(String(reason)))
"""


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def until(self, holds):
        return waiting.WebDriverWait(self.driver, PATIENCE / 1000, 0.3).until(lambda _: holds())

    def find(self, selector, text=""):
        return self.until(lambda: self.driver.execute_script(FIND, selector, text))

    def coloured_pixels(self, kind):
        picture = imread(BytesIO(self.view(kind).screenshot_as_png))
        return (np.ptp(picture[..., :3], axis=2) > 0.4).sum()

    def view(self, kind, text=""):
        return self.find(f'[data-view="{kind}"]', text)

    def work_the_explorer(self):
        """Leaves K at 3, with the first group named Andes."""
        self.driver.execute_script(NOTE_ERRORS)
        for kind in ("Dendrogram", "Scatter", "Bars"):
            self.until(lambda kind=kind: self.coloured_pixels(kind) > 200)
        self.find("button.chip", "Group 1").click()
        self.view("Heading", "20 selected")
        self.find('[data-view="Controls"] [type=range]').send_keys(webdriver.Keys.ARROW_RIGHT)
        self.find("output", "K = 3")
        self.find("button", "Name groups").click()
        self.find(".chip input").send_keys("Andes", webdriver.Keys.ENTER)
        for tab, kind in {"Groups": "Diversity", "Distances": "HeatMap"}.items():
            self.find("[role=tab]", tab).click()
            self.view(kind)
        assert self.driver.execute_script("return errors") == []

    def check_after_reload(self):
        self.driver.refresh()
        self.find("output", "K = 3")
        self.view("GroupLegend", "Andes")


@pytest.fixture(scope="module")
def firefox():
    if not (shutil.which("firefox") and shutil.which("geckodriver")):
        pytest.skip("needs firefox and geckodriver on the PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # Nothing but 127.0.0.1 is in reach.
    options.set_preference("network.proxy.type", 0)
    service = webdriver.FirefoxService(shutil.which("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(SCREEN["width"], SCREEN["height"])
        yield Firefox(driver)


def test_the_saved_report(firefox, tmp_path):
    analysis = pv.analyze(pv.read(write_ssrs(tmp_path / "palms.csv")), k=range(2, 5))
    firefox.driver.get(pv.explore(analysis).save(tmp_path / "report.html").as_uri())
    firefox.work_the_explorer()
    firefox.check_after_reload()


def test_the_served_explorer(firefox, tmp_path):
    with serving(tmp_path) as server:
        firefox.driver.get(server.url)
        picker = firefox.find('[data-slot="markers"] [type=file]')
        picker.send_keys(str(write_ssrs(tmp_path / "palms.csv")))
        firefox.find("[data-step=groups]:enabled").click()
        firefox.work_the_explorer()
        firefox.check_after_reload()
        firefox.driver.get("about:blank")
