"""Getting the pendant in front of its user."""

import os
import sys
import threading
import webbrowser

TOKEN_VARIABLE = "ARM_PENDANT_TOKEN"


def announce(url: str, browser: bool) -> None:
    print(f"The pendant is at {url}", flush=True)
    # With no desktop, a text browser would take the terminal over.
    desktop = sys.platform != "linux" or os.environ.keys() & {
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "BROWSER",
    }
    if browser and desktop:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
