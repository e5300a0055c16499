from pathlib import Path
from typing import Annotated

import typer

from extension_api import add_on


def extension(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="It gets the subfolders chrome and firefox.")],
) -> None:
    """Write the browser extension to a folder, ready to load."""
    add_on.write(folder)
    chrome, firefox = folder.resolve() / "chrome", folder.resolve() / "firefox" / "manifest.json"
    print(f"Chrome: open chrome://extensions, turn on Developer mode, choose Load unpacked, and pick\n  {chrome}")
    print(f"Firefox: open about:debugging#/runtime/this-firefox, choose Load Temporary Add-on, and pick\n  {firefox}")
