"""The optional dependencies, and the command that installs one."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from mienspot.core.errors import MienspotError

Extra = Literal["train", "cluster"]

_MODULES: dict[Extra, str] = {"train": "torch", "cluster": "distributed"}


def require_extra(extra: Extra) -> None:
    """Raise `MienspotError`, with the command that installs it, if `extra` is not installed."""
    if find_spec(_MODULES[extra]) is None:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise MienspotError(
            f"This needs the '{extra}' extra. Run: {python} -m pip install {_get_install_target(extra)}"
        )


def _get_install_target(extra: Extra) -> str:
    """Return pip's target for `extra`, from the source that pip recorded: no index has mienspot."""
    from importlib.metadata import distribution
    from urllib.request import url2pathname

    package = distribution("mienspot")
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if checkout := origin.get("vcs_info"):
        url = url.replace("file:///", "file://localhost/")  # older pips refuse a URL with no host
        return f'"mienspot[{extra}] @ {checkout["vcs"]}+{url}@{checkout["commit_id"]}"'
    if url.startswith("file://") and (path := Path(url2pathname(url.removeprefix("file://")))).exists():
        return ("-e " if origin.get("dir_info", {}).get("editable") else "") + f'"{path}[{extra}]"'
    # The wheel or directory no longer exists, so list the extra's requirements.
    requirements = (requirement.partition(";") for requirement in package.requires or ())
    return " ".join(f'"{name.strip()}"' for name, _, marker in requirements if extra in marker)
