"""The lines of a text file."""

import codecs


def lines_of(content: bytes) -> list[str]:
    """Only comments and titles hold other than ASCII, so a wrong guess of the rest does no harm."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
