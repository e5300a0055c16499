import io
import json
import re
import subprocess
import tomllib
import zipfile

import pytest

from extension_api import add_on
from extension_api.app import all_routes
from extension_api.http.openapi import document
from games.errors import UserError
from insight.schema.game import RATINGS
from plyprint.cli.extension import extension
from tests.extension.rig import WEB


@pytest.mark.parametrize("name", add_on.BROWSERS)
def test_each_zip_is_whole_and_asks_for_lichess_and_the_default_server_only(built, name):
    with zipfile.ZipFile(io.BytesIO(add_on.zipped(name))) as archive:
        files = {file: archive.read(file) for file in archive.namelist()}
    assert all((built / name / file).read_bytes() == data for file, data in files.items())
    assert set(re.findall(r'"([\w/]+\.(?:js|css|png|html))"', files["manifest.json"].decode())) <= set(files)

    manifest = json.loads(files["manifest.json"])
    assert manifest["version"] == tomllib.loads((WEB.parent / "pyproject.toml").read_text())["project"]["version"]
    assert ("service_worker" in manifest["background"]) == (name == "chrome")
    assert manifest["permissions"] == ["storage", "identity"]
    assert manifest["host_permissions"] == ["http://127.0.0.1/*"]
    assert [script["matches"] for script in manifest["content_scripts"]] == [["https://lichess.org/*"]]
    for script in ("content.js", "options.js"):
        assert not re.search(rb"\bfetch\b|WebSocket|XMLHttpRequest|sendBeacon", files[script])
    assert not re.search(rb"\b(rm6|l4x|kwdb|rb1|i5d|aPp|Z7yx|bo3|qZM|a1t)\b[ \"'.>]", files["content.js"])


def test_the_command_renews_its_own_folder_and_spares_another(tmp_path, capsys):
    extension(tmp_path / "new")
    assert str(tmp_path / "new" / "chrome") in capsys.readouterr().out
    (tmp_path / "new/chrome/content.js").write_text("an older release")
    extension(tmp_path / "new")
    assert (tmp_path / "new/chrome/content.js").read_bytes() == add_on.files("chrome")["content.js"]

    (tmp_path / "firefox").mkdir()
    (tmp_path / "firefox/manifest.json").write_text('{"name": "another"}')
    with pytest.raises(UserError, match="firefox holds something other"):
        extension(tmp_path)
    assert not (tmp_path / "chrome").exists()


def test_the_address_parser_agrees_with_the_table(built):
    cases = json.loads((WEB.parent / "tests/lichess_addresses.json").read_text())
    script = f"""import {{ parseAddress }} from "./src/shared/addresses";
        console.log(JSON.stringify({json.dumps([case["text"] for case in cases])}.map(parseAddress)));"""
    bundle = subprocess.check_output([WEB / "node_modules/.bin/esbuild", "--bundle"], input=script.encode(), cwd=WEB)
    parsed = json.loads(subprocess.check_output(["node"], input=bundle))
    assert [case | {"address": address} for case, address in zip(cases, parsed, strict=True)] == cases


def test_the_api_types_are_current(built):
    described = json.dumps(document(all_routes())).encode()
    types = subprocess.check_output(["node", WEB / "scripts" / "api-types.js"], input=described)
    assert types.decode() == (WEB / "src/api/schema.d.ts").read_text(), "run `npm --prefix web run api-types`"
    assert f"RATINGS = {list(RATINGS)}" in (WEB / "src/api/types.ts").read_text()
