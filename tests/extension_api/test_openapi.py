import asyncio
import json
import subprocess
import sys

from schemathesis import openapi

from extension_api.app import all_routes
from store import api_keys
from tests.extension_api.helpers import add_history, blitz, ended, get, put

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Half the requests name things that exist, so that real answers are checked as well as refusals.
CONFIG = """
[dictionaries]
ids = { values = ["AnnVsBob", "OldGame1"] }
names = { values = ["Dora"] }

[parameters]
"query.playing" = "OldGame1"  # any other claim would close the gate on all later requests
"path.id" = { dictionary = "ids", probability = 0.5 }
"query.viewer" = { dictionary = "names", probability = 0.5 }
"path.name" = { dictionary = "names", probability = 0.5 }

[[operations]]
include-tag = "Fair play"
headers = { Authorization = "Bearer KEY" }
"""


async def test_the_document_is_valid_complete_and_printed_by_the_command(serve_api):
    client = await serve_api()
    document = await get(client, "openapi.json")
    openapi.from_dict(document).validate()
    printed = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-m", "plyprint", "api", "--openapi"])
    assert json.loads(printed) == document

    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in operations if operation["summary"]}) == len(
        [route for route in all_routes() if route.path.startswith("/api/")]
    )
    page = await (await client.get("/docs")).text()
    assert all(path in page for path in document["paths"])


async def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(
    redis, lichess, worker, serve_api, tmp_path
):
    add_history(lichess, "Dora", (1,))
    await put(redis, blitz(12))
    await put(redis, ended(blitz(12, id="OldGame1")))
    client = await serve_api(recheck_seconds=5)
    (tmp_path / "schemathesis.toml").write_text(CONFIG.replace("KEY", await api_keys.create(redis, "fuzz")))
    options = f"--checks {CHECKS} --phases fuzzing --mode all --max-examples 10 --generation-deterministic --no-color"
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "schemathesis.cli", "run", str(client.make_url("/api/v1/openapi.json"))),
        *(*options.split(), "--suppress-health-check", "all", "--request-timeout", "120"),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output, _ = await process.communicate()
    assert process.returncode == 0 and b"passed" in output, output.decode()
