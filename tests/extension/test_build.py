import json
import re
import subprocess
import sys
import zipfile

import pytest

from insight.schema import RATINGS
from tests.extension.rig import EXTENSION


@pytest.mark.parametrize("name", ["chrome", "firefox"])
def test_each_zip_is_whole_and_asks_for_lichess_and_the_default_server_only(built, name):
    (path,) = built.glob(f"plyprint-{name}-*.zip")
    with zipfile.ZipFile(path) as archive:
        files = {file: archive.read(file) for file in archive.namelist()}
    assert all((built / name / file).read_bytes() == data for file, data in files.items())
    assert set(re.findall(r'"([\w/]+\.(?:js|css|png|html))"', files["manifest.json"].decode())) <= set(files)

    manifest = json.loads(files["manifest.json"])
    assert manifest["manifest_version"] == 3
    assert manifest["permissions"] == ["storage", "identity"]
    assert manifest["host_permissions"] == ["http://127.0.0.1/*"]
    assert [script["matches"] for script in manifest["content_scripts"]] == [["https://lichess.org/*"]]
    for script in ("content.js", "options.js"):
        assert not re.search(rb"\bfetch\b|WebSocket|XMLHttpRequest|sendBeacon", files[script])
    assert not re.search(rb"\b(rm6|l4x|kwdb|rb1|i5d|aPp|Z7yx|bo3|qZM|a1t)\b[ \"'.>]", files["content.js"])


def test_the_api_types_are_current(built):
    document = subprocess.check_output([sys.executable, "-m", "plyprint", "api", "--openapi"])
    types = subprocess.check_output(["node", EXTENSION / "scripts" / "api-types.js"], input=document)
    assert types.decode() == (EXTENSION / "src/api/schema.d.ts").read_text(), "run `npm run api-types` in extension/"
    assert f"RATINGS = {list(RATINGS)}" in (EXTENSION / "src/api/types.ts").read_text()
