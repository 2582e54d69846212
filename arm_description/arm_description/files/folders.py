"""Where the user's things are kept."""

from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    """For what can be built again."""
    return user_cache_path("arm-stack")


def data_folder() -> Path:
    return user_data_path("arm-stack")


def programs_folder() -> Path:
    """The pendant's, unless it is given another."""
    return data_folder() / "programs"
