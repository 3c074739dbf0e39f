import json
import subprocess
import sys

import pytest


def test_help_imports_nothing_heavy():
    script = "import sys, app.cli; print({'fastapi', 'sqlalchemy', 'ctranslate2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_openapi_prints_the_description(synthesis):
    paths = json.loads(synthesis("openapi").out)["paths"]
    assert "/v1/answers" in paths
    assert "/" not in paths


def test_migrate_creates_the_database(synthesis, tmp_path):
    assert synthesis("migrate", SYNTHESIS_DATA_DIR=str(tmp_path / "new")).status == 0
    assert any((tmp_path / "new").iterdir())


@pytest.mark.parametrize("command", ["serve", "worker", "migrate"])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SYNTHESIS_API_KEYS", "secret"),
        ("SYNTHESIS_API_KEYS", '{"secret": "team"}'),
        ("SYNTHESIS_MAX_SOURCES", "secret"),
    ],
)
def test_a_bad_setting_is_one_line_without_its_value(synthesis, command, name, value):
    status, _, err = synthesis(command, **{name: value})
    assert status == 3
    assert err.startswith(f"synthesis: {name}: ")
    assert err.count("\n") == 1
    assert "secret" not in err


def test_an_open_service_does_not_leave_loopback(synthesis):
    status, _, err = synthesis("serve", "--host", "service.test")
    assert status == 3
    assert "SYNTHESIS_API_KEYS" in err
