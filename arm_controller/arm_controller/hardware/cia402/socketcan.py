"""SocketCAN takes its bitrate from the interface, which only root can set. So check that."""

import json
import shutil
import subprocess

from arm_controller.hardware.cia402.settings import Cia402Settings
from arm_controller.hardware.interface import HardwareError

_QUEUE = 100  # frames; the kernel's default is 10


def check_interface(settings: Cia402Settings) -> None:
    """Refuse an interface that cannot carry the cycle, with the commands that set it up."""
    bus = settings.bus
    if bus.interface != "socketcan" or not (ip := shutil.which("ip")):
        return
    asked = [ip, "-details", "-json", "link", "show", "dev", bus.channel]
    try:
        (link,) = json.loads(subprocess.run(asked, capture_output=True, check=True).stdout)
    except (subprocess.CalledProcessError, ValueError):
        return  # opening it will say what is wrong
    # A virtual or a serial-line interface has no bitrate to show.
    bitrate = link.get("linkinfo", {}).get("info_data", {}).get("bittiming", {}).get("bitrate")
    pdos = len(settings.drives) * (1 + settings.torque_offset) + bool(settings.io)
    burst = pdos + 2  # with SYNC and our heartbeat
    if "UP" not in link["flags"]:
        problem = "is down"
    elif not bitrate:
        return
    elif "bitrate" in bus.model_fields_set and abs(bitrate / bus.bitrate - 1) > 0.01:
        problem = f"runs at {bitrate} bit/s, and the settings say {bus.bitrate}"
    elif overload := settings.overload_at(bitrate):
        raise HardwareError(f"{bus.channel}: {overload}")
    elif link.get("txqlen", _QUEUE) < burst:
        problem = f"queues {link['txqlen']} frames, and a cycle sends {burst}"
    else:
        return
    link_set = f"sudo ip link set {bus.channel}"
    raise HardwareError(
        f"{bus.channel} {problem}. Set it up with: {link_set} down && "
        f"{link_set} up txqueuelen {_QUEUE} type can bitrate {bus.bitrate} restart-ms 100"
    )
