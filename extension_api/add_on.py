"""The browser extension that ships in this package, as each browser wants it."""

import io
import zipfile
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from games.errors import UserError

Browser = Literal["chrome", "firefox"]
BROWSERS: tuple[Browser, ...] = get_args(Browser)

_BUILT = Path(__file__).with_name("static") / "extension"


def files(browser: Browser) -> dict[str, bytes]:
    """Return the extension's files by their relative paths. The browsers differ only in the manifest."""
    shared = (path for path in sorted(_BUILT.rglob("*")) if path.is_file() and not path.match("manifest.*.json"))
    manifest = (_BUILT / f"manifest.{browser}.json").read_bytes()
    return {path.relative_to(_BUILT).as_posix(): path.read_bytes() for path in shared} | {"manifest.json": manifest}


@cache
def zipped(browser: Browser) -> bytes:
    """Return the same files as a zip archive."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in files(browser).items():
            writer.writestr(name, data)
    return archive.getvalue()


def write(folder: Path) -> None:
    """Write the extension into `folder`, in a subfolder for each browser.

    An earlier copy is overwritten, and nothing is deleted. Raises UserError, before it writes anything, if one of the
    subfolders holds something else.
    """
    for target in (folder / browser for browser in BROWSERS):
        manifest = target / "manifest.json"
        ours = manifest.is_file() and b'"name": "plyprint"' in manifest.read_bytes()
        if target.exists() and not ours and (target.is_file() or any(target.iterdir())):
            raise UserError(f"{target} holds something other than the plyprint extension. Choose another folder.")
    for browser in BROWSERS:
        for name, data in files(browser).items():
            path = folder / browser / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
