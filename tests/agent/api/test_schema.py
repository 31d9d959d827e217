"""Schemathesis sends generated requests, valid and not, and holds each response to the OpenAPI document."""

import subprocess
import sys

CONFIG = """
seed = 1
[generation]
max-examples = 12
database = "none"
[parameters]
"path.case_id" = "{case_id}"
"body.case_id" = "{case_id}"
[checks.positive_data_acceptance]
# A schema cannot say that a text must not be blank, or that only `correct` takes one.
expected-statuses = ["2xx", "404", "409", "422"]
[[operations]]
# Otherwise the later requests would find no case.
include-method = "DELETE"
parameters = {{ "path.case_id" = "{spare_id}" }}
"""


def test_no_request_causes_a_500_or_an_undocumented_response(url, api, case_id, tmp_path):
    spare_id = api.post("/cases/start", json={"scenario": "Should I sell the van?"}).json()["case_id"]
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(case_id=case_id, spare_id=spare_id))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/api/openapi.json", "--url", f"{url}/api"]
    options = ["--phases", "coverage,fuzzing", "--header", "Authorization: Bearer anns-token", "--request-timeout=60"]
    run = subprocess.run([*command, *options, "--suppress-health-check=all"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, (run.stdout + run.stderr).decode()
    assert api.get(f"/cases/{case_id}").json()["turn"] > 3, "the generated steps should have reached the engine"
