import json
import re
from pathlib import Path

import jsonschema
import pytest

from app.main import openapi

SPEC = openapi()
OPERATIONS = [(path, operation) for path, methods in SPEC["paths"].items() for operation in methods.values()]
WITH_BODY = {
    path: methods["post"]
    for path, methods in SPEC["paths"].items()
    if "requestBody" in methods.get("post", {})
}


def validate(value, content):
    jsonschema.validate(value, content["application/json"]["schema"] | {"components": SPEC["components"]})


def test_the_committed_description_is_the_served_one(client):
    committed = json.loads((Path(__file__).parents[2] / "openapi/openapi.json").read_bytes())
    is_current = client.get("/openapi.json").json() == committed
    assert is_current, "Run `make openapi`, and commit the file."


def test_it_is_the_same_each_time_and_on_the_command_line(client):
    assert client.get("/openapi.json").json() == client.get("/openapi.json").json() == SPEC


def test_everything_is_described():
    described = {tag["name"]: tag for tag in SPEC["tags"]}
    for name, schema in SPEC["components"]["schemas"].items():
        described[name] = schema
        described |= {f"{name}.{key}": field for key, field in schema.get("properties", {}).items()}
    for _, operation in OPERATIONS:
        name = operation["operationId"]
        described[name] = operation
        described |= {f"{name}({each['name']})": each for each in operation.get("parameters", ())}
        described |= {tag: {} for tag in operation["tags"] if tag not in described}
    # Without its own docstring, a field has at most the default that is added to it.
    undescribed = [name for name, thing in described.items() if not has_own_words(thing)]
    assert undescribed == []


def has_own_words(thing):
    return re.sub(r"Default: `[^`]*`\.$", "", thing.get("description", "")).strip()


def test_names_are_fit_for_generated_code():
    ids = [operation["operationId"] for _, operation in OPERATIONS]
    assert len(set(ids)) == len(ids)
    assert [name for name in ids if not re.fullmatch(r"[a-z]+_[a-z]+", name)] == []
    assert [name for name in SPEC["components"]["schemas"] if not re.fullmatch(r"([A-Z][a-z]+)+", name)] == []


def test_keys_and_errors_are_declared():
    assert SPEC["components"]["securitySchemes"]["bearer"]["scheme"] == "bearer"
    problem = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path, operation in OPERATIONS:
        errors = {status: response for status, response in operation["responses"].items() if status >= "400"}
        assert all(response["content"] == problem for response in errors.values()), path
        if path.startswith("/v1/"):
            assert operation["security"] == [{"bearer": []}], path
            assert errors.keys() >= {"401", "422", "429"}, path


@pytest.mark.parametrize("path", WITH_BODY)
def test_every_request_has_examples_that_run(client, path):
    content = WITH_BODY[path]["requestBody"]["content"]
    assert content["application/json"]["examples"]
    for example in content["application/json"]["examples"].values():
        validate(example["value"], content)
        job = client.post(path, params={"wait": 120}, json=example["value"]).json()
        if path == "/v1/refinements":  # valid, but this service has no model
            assert job["code"] == "model_required"
            continue
        assert job["status"] == "succeeded", job
        validate(job, WITH_BODY[path]["responses"]["200"]["content"])


def test_the_docs_page_needs_no_other_host(client):
    page = client.get("/docs").text
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(addresses) >= 2
    assert "//" not in page
    assert '"validatorUrl": null' in page
    assert {client.get(address).status_code for address in addresses} == {200}
