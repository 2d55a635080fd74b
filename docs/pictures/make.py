"""Makes the pictures in this folder from real output. Run it with the `test` extra installed."""

import base64
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests" / "frontends"))

from browsing import chromium, serving  # noqa: E402
from retinue import docgen  # noqa: E402
from retinue.interpreter import bundled, create, edit_game  # noqa: E402

VARIANT = bundled()["leadership-steadfast"].read_text(encoding="utf-8")
RULE = re.search(r"(?ms)^action Status Check.*?(?=\n\n)", bundled()["leadership"].read_text(encoding="utf-8"))[0]


def image(png, style):
    return f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" style="{style}">'


def compose(browser, name, width, style, *parts):
    page = browser.new_page(viewport={"width": width, "height": 100})
    page.set_content(f'<!DOCTYPE html><body style="margin: 0; display: flex; {style}">{"".join(parts)}')
    page.locator("body").screenshot(path=HERE / name)


def table(page, address, game):
    with edit_game(game) as opened:
        opened.do(None, "Encounter Starts")
        opened.do("Ada", "Take Cover")
        opened.do("Ada", "Status Check", {"Supplies": 5}, dice=[6])
    page.goto(f"{address}#/game/{game.name}")
    page.get_by_text("50%").first.wait_for()
    page.screenshot(path=HERE / "table.png")


def workbench(page, address):
    page.goto(f"{address}#/rules/house.rules")
    page.get_by_text("No mistakes.").wait_for()
    page.frame_locator("iframe").get_by_role("heading", name="Status Check").evaluate(
        "node => node.ownerDocument.defaultView.scrollTo(0, node.offsetTop - 16)"
    )
    page.screenshot(path=HERE / "workbench.png")


def handouts(browser, game):
    sources = {"reference": "leadership", "screen": "leadership", "cards": "minions", "sheet": game}
    pages = [docgen.render(source, "png", document) for document, source in sources.items()]
    style = "gap: 10px; padding: 12px; justify-content: center; background: #d9cdb3"
    compose(browser, "handouts.png", 1260, style, *(image(page, "height: 340px") for page in pages))


def rule(browser, address):
    """The rule in the workbench's colours, beside its part of the reference."""
    page = browser.new_page(viewport={"width": 1500, "height": 900}, device_scale_factor=2)
    page.goto(f"{address}#/rules/house.rules")
    page.get_by_text("No mistakes.").wait_for()
    page.get_by_label("Rule file").fill(RULE)
    page.add_style_tag(
        content=".lines { min-width: 0; padding: 14px } .lines ::before, textarea, .bar { display: none }"
        ".lines .wrong { background: none }"
    )
    text = page.locator(".lines").screenshot()
    page = browser.new_page(viewport={"width": 430, "height": 900}, device_scale_factor=2)
    page.set_content(docgen.render("leadership", "html", style=docgen.Style(charts=False)).decode())
    page.get_by_role("heading", name="Status Check").evaluate("""heading => {
        const parts = [heading];
        while (parts.at(-1).tagName !== "TABLE") parts.push(parts.at(-1).nextElementSibling);
        Object.assign(heading.style, { marginTop: 0 });
        document.querySelector("main").replaceChildren(...parts);
        document.querySelector("main").style.padding = "14px 18px 6px";
    }""")
    printed = page.locator("main").screenshot()
    sheet = "min-width: 0; border: 1px solid #b8893a; border-radius: 8px"
    arrow = '<b style="font: 40px serif; color: #7a1f16">→</b>'
    style = "gap: 10px; padding: 16px; align-items: center; background: #f4efe4"
    compose(
        browser, "rule.png", 1600, style, image(text, f"flex: 3; {sheet}"), arrow, image(printed, f"flex: 2; {sheet}")
    )


with tempfile.TemporaryDirectory() as folder, serving(folder) as address, chromium() as browser:
    game = Path(folder, "game.yaml")
    create("leadership", game)
    Path(folder, "house.rules").write_text(VARIANT, encoding="utf-8")
    page = browser.new_page(viewport={"width": 1366, "height": 820})
    table(page, address, game)
    workbench(page, address)
    handouts(browser, game)
    rule(browser, address)
