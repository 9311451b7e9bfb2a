"""Remakes the README's pictures from the demo: .venv/bin/python scripts/screenshots.py"""

import io
import json
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from tests.support.chromium import QUIET, find_chromium
from tests.support.installation import Installation, ok
from tests.support.servers import eventually

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
ENTAILMENT, NAMES = "Entailment pairs", "Person names"


def signed_in(browser: Browser, site: Installation, name: str, size: tuple[int, int]) -> Page:
    passwords = json.loads((site.folder / "data" / "demo-logins.json").read_text())
    page = browser.new_page(base_url=site.url, viewport={"width": size[0], "height": size[1]})
    page.goto("/sign-in/")
    page.locator("[name=username]").fill(name)
    page.locator("[name=password]").fill(passwords[name])
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "sign-in" not in url)
    return page


def save(page: Page, name: str) -> None:
    page.wait_for_timeout(1_500)  # for the plots
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.save(IMAGES / f"{name}.webp", lossless=True, method=6)


def scored_projects(site: Installation) -> dict[str, int]:
    api = site.client(site.add_user("photographer", "admin").split()[-1])
    projects = {row["name"]: row["id"] for row in ok(api.get("projects/"))["results"]}
    address = f"projects/{projects[ENTAILMENT]}/decisions/"
    eventually(
        lambda: any(row["kind"] == "stopped" for row in ok(api.get(address))["results"]),
        600,
        "a simulated spammer to be stopped",
    )
    return projects


def accept(page: Page, project: int) -> None:
    page.goto(f"/work/{project}/")
    page.get_by_role("button", name="Accept HIT").click()
    page.wait_for_selector("[data-mode=work]")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(folder)) as site,
        sync_playwright() as playwright,
    ):
        site.serve("--data", site.environment["ANNO_DATA"], command="demo")
        projects = scored_projects(site)
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        requester = signed_in(browser, site, "requester", (1280, 1000))
        for name, path in {"overview": "", "workers": "workers/"}.items():
            requester.goto(f"/projects/{projects[ENTAILMENT]}/{path}")
            save(requester, name)
        worker = signed_in(browser, site, "worker", (390, 640))
        for name, project in {"choice": ENTAILMENT, "tokens": NAMES}.items():
            accept(worker, projects[project])
            save(worker, name)


if __name__ == "__main__":
    main()
