"""What comes first when a package's operators load."""

import cannery
from cannery._package import installed_package
from cannery._runtime.opp_path import expose_package


def prepare(name: str, built_with: str) -> None:
    """Every package built so far calls this, so its signature must stay."""
    if built_with != cannery.__version__:
        raise ImportError(
            f"{name} was built with cannery {built_with}, but {cannery.__version__} is installed. "
            "Build it again: pip install --no-build-isolation FOLDER"
        )
    expose_package(installed_package(name))
