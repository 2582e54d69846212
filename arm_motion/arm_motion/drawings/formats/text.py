"""The lines of a text file."""

from arm_description.files.documents import decoded


def lines_of(content: bytes) -> list[str]:
    """Only comments and titles hold other than ASCII, so a wrong guess of the rest does no harm."""
    return decoded(content).replace("\r\n", "\n").replace("\r", "\n").split("\n")
