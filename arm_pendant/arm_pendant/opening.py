"""Getting the pendant in front of its user."""

import os
import sys
import threading
import webbrowser

TOKEN_VARIABLE = "ARM_PENDANT_TOKEN"
_SIGNS_OF_A_DESKTOP = {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}


def announce(url: str, browser: bool) -> None:
    print(f"The pendant is at {url}", flush=True)
    # With no desktop, a text browser would take the terminal over.
    if browser and (sys.platform != "linux" or os.environ.keys() & _SIGNS_OF_A_DESKTOP):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
