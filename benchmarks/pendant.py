"""The pendant: what its page costs at rest and in motion, and what a large mesh costs its server.

Run it with `make bench`, or: python benchmarks/pendant.py [ANOTHER_CHECKOUT]
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import trimesh
from playwright.sync_api import Page, expect, sync_playwright

from arm_description import load_arm
from arm_motion.programs import example_programs

WATCH = 8.0  # s for each figure
OWN = Path(__file__).resolve().parents[1]
VISUAL = '<visual><geometry><mesh filename="{}"/></geometry></visual></link>'


@contextmanager
def serving(arm: object, checkout: Path = OWN) -> Iterator[tuple[int, str]]:
    """`arm sim`'s process and address."""
    command = [sys.executable, "-m", "arm_bringup", "sim", str(arm), "--no-browser", "--port", "0"]
    with tempfile.TemporaryDirectory() as data:
        packages = os.pathsep.join(map(str, checkout.glob("arm_*")))
        env = {**os.environ, "XDG_DATA_HOME": data, "PYTHONPATH": packages}
        with subprocess.Popen(command, env=env, cwd=data, stdout=subprocess.PIPE, text=True) as sim:
            try:
                yield sim.pid, next(line for line in sim.stdout if "is at" in line).split()[-1]
            finally:
                sim.terminate()


def browser_share(page: Page, others: set[int]) -> float:
    """Of one core, by all of Chromium's processes."""

    def used() -> float:
        family = psutil.Process().children(recursive=True)
        ours = [each for each in family if each.pid not in others and "chrom" in each.name()]
        return sum(sum(each.cpu_times()[:2]) for each in ours)

    page.wait_for_timeout(3000)  # for what the last click set going
    before, began = used(), time.monotonic()
    page.wait_for_timeout(1000 * WATCH)
    return (used() - before) / (time.monotonic() - began)


def page_cost() -> None:
    with serving("industrial6") as (server, url), sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        expect.set_options(timeout=120_000)
        page.goto(url)
        page.set_default_timeout(120_000)
        page.set_input_files("#upload", example_programs()["pick_and_place"])
        page.get_by_role("tab", name="Program").click()
        expect(page.locator("#program-name")).to_contain_text("pick_and_place")
        page.check("#loop")
        page.click("#run")
        shares = {}
        for state in ("moving", "ready"):
            expect(page.locator("#state")).to_have_text(state)
            for tab in ("Program", "Curves"):
                page.get_by_role("tab", name=tab).click()
                shares[tab, state] = browser_share(page, {server})
            page.click("#stop")
        for tab in ("Program", "Curves"):
            idle, moving = shares[tab, "ready"], shares[tab, "moving"]
            print(
                f"{tab} tab: {100 * idle:.1f} % of a core at rest, {100 * moving:.0f} % in motion: "
                f"{idle / moving:.3f} times (target: under 0.1)"
            )


def peak_megabytes(urdf: Path, checkout: Path) -> float:
    """The most that the server has ever held, once a page has all that it draws."""
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with serving(urdf, checkout) as (server, url):
        for shape in json.load(fetch(url + "scene"))["shapes"]:
            if shape.get("kind") == "mesh":
                fetch(f"{url}meshes/{shape['number']}").read()
        status = Path(f"/proc/{server}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def mesh_cost(checkout: Path) -> float:
    """What 850,000 triangles cost more than 850."""
    peaks = []
    with tempfile.TemporaryDirectory() as name:
        for rings, sides in ((25, 17), (850, 500)):
            mesh, urdf = Path(name, f"{rings}.stl"), Path(name, f"{rings}.urdf")
            trimesh.creation.torus(0.1, 0.02, rings, sides).export(mesh)
            urdf.write_text(load_arm("simple3").urdf.replace("</link>", VISUAL.format(mesh), 1))
            peaks.append(peak_megabytes(urdf, checkout))
    return peaks[1] - peaks[0]


if __name__ == "__main__":
    page_cost()
    cost = mesh_cost(OWN)
    print(f"An STL of 850,000 triangles: {cost:.0f} MB at the server's peak (target: under 367)")
    for other in sys.argv[1:]:
        theirs = mesh_cost(Path(other).resolve())
        print(f"  in {other}: {theirs:.0f} MB, so {cost / theirs:.2f} times (target: under 0.33)")
