"""Who can reach the pendant, and which files it can reach."""

import base64
import http.server
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from arm_description import ArmError
from arm_motion.programs import Draft
from arm_pendant import Pendant
from arm_pendant.access import Access
from arm_pendant.programs.document import Document
from support.browser import visit
from support.pendant import ask

OPEN_A_SOCKET = """url => new Promise((resolve) => {
  const socket = new WebSocket(url.replace("http", "ws") + "socket");
  socket.onopen = () => resolve("open");
  socket.onerror = () => resolve("refused");
})"""


def revision_of_a_new_program(arm):
    return {"revision": Document("", Draft.new(arm.model).text, None, None).revision}


class Blank(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_from_another_origin_gets_nothing(browser, url):
    assert urlsplit(url).hostname == "127.0.0.1"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as elsewhere:
        threading.Thread(target=elsewhere.serve_forever, args=[0.01], daemon=True).start()
        with visit(browser, f"http://127.0.0.1:{elsewhere.server_port}/") as page:
            assert page.evaluate(OPEN_A_SOCKET, url) == "refused"
            with page.expect_response(url + "scene") as answer:
                page.evaluate(
                    "url => { fetch(url, {mode: 'no-cors'}).catch(() => {}) }", url + "scene"
                )
            assert answer.value.status == 403
            # Nor by a name of its own that resolves to this machine.
            assert page.goto(url.replace("127.0.0.1", "stranger.test")).status == 403
            page.goto(url)
            assert page.evaluate(OPEN_A_SOCKET, url) == "open"
        elsewhere.shutdown()


def test_any_other_address_takes_a_token(browser, arm, folder):
    assert Access("127.0.0.1", None).token is None
    assert len({Access(address, None).token for address in ("0.0.0.0", "::", "10.1.2.3")}) == 3
    with pytest.raises(ArmError, match="at least 16"):
        Access("0.0.0.0", "short")
    with Pendant(arm, port=0, token="sixteen-letters!", programs=folder) as pendant:
        bare = pendant.url.partition("?")[0]
        with visit(browser, bare, 600, 400) as page:
            assert "token" in page.content()
            assert page.goto(bare + "?token=" + "x" * 16).status == 403
            assert page.goto(bare + "scene").status == 403
            page.goto(pendant.url)
            expect(page.locator("#state")).to_have_text("ready")
            assert "token" not in page.url


def test_files_stay_inside_the_programs_folder(url, arm, folder, tmp_path):
    blank = revision_of_a_new_program(arm)
    secret = tmp_path / "secret.yaml"
    secret.write_text("format: 1\nsteps: [{wait: 1}]\n")
    folder.mkdir()
    (folder / "link.yaml").symlink_to(secret)
    names = ["../secret", str(secret), "..\\secret", "link", ".hidden", "a\0b", "", "x" * 300]
    requests = [("open", {"name": name, **blank}) for name in names]
    requests += [("save", {"name": name, "overwrite": True, **blank}) for name in names]
    *answers, listing = ask(url, *requests, ("files", {}))
    assert all("error" in answer and "failed" not in answer["error"] for answer in answers)
    assert not any("revision" in each["error"] or "changed" in each["error"] for each in answers)
    assert listing["result"]["names"] == [] and secret.read_text().endswith("[{wait: 1}]\n")
    assert {path.name for path in tmp_path.iterdir()} <= {"secret.yaml", "programs", "runs.db"}


def test_bad_requests_are_refused_and_nothing_moves(url, arm):
    large = base64.b64encode(b"#" * 4_000_001).decode()
    jog = {"press": "a", "axes": "joints", "axis": 0, "sense": 1, "speed": 1}
    *refusals, stale = ask(
        url,
        ("upload", {"name": "big.yaml", "data": large, **revision_of_a_new_program(arm)}),
        ("go_to_joints", {"joints": [0, 0], "by": "joint"}),
        ("go_to_joints", {"joints": [float("nan")] * 6, "by": "line"}),
        ("go_to_joints", {"joints": [400, 0, 0, 0, -90, 0], "by": "joint"}),
        ("run", {"revision": "another", "loop": False}),
        ("step", {"step": "1", "cycle": 1}),
        ("resume", {}),
        ("override", {"share": 2}),
        ("jog", {**jog, "axis": 9}),
        ("__init__", {}),
        (
            "go_to_joints",
            {"joints": [10, 0, 0, 0, -90, 0], "by": "joint"},
            1.0,
        ),  # long ago on the server's clock
        ("jog", jog, 1.0),
    )
    assert all("error" in answer and "failed" not in answer["error"] for answer in refusals)
    assert "4 MB" in refusals[0]["error"] and "error" not in stale
    assert (arm.status.command == arm.model.home).all()
