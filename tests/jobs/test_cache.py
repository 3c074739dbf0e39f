from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.jobs.toy import ended, post


def test_a_repeated_request_is_a_new_job_with_no_model_call(client, model):
    first = post(client, ask=["why"], then="warn")
    again = post(client, 0, ask=["why"], then="warn", metadata={"own": "label"}, model="openai:echo")
    assert (again["cached"], again["status"], again["metadata"]) == (True, "succeeded", {"own": "label"})
    assert (again["result"], again["warnings"]) == (first["result"], first["warnings"])
    assert again["id"] != first["id"]
    assert (again["usage"]["model_calls"], model.asked("why")) == (0, 1)


def test_nothing_is_shared_across_tenants_or_options(client, stranger):
    post(client)
    assert not post(client, 60, stranger)["cached"]
    assert not post(client, 60, {"Cache-Control": "no-cache"})["cached"]
    assert not post(client, temperature=0.5)["cached"]
    assert not post(client, model="none")["cached"]


@pytest.mark.parametrize("then", ["give up", "use a tool"])
def test_never_cached(client, then):
    post(client, then=then)
    assert not post(client, then=then)["cached"]


def test_the_entry_goes_with_its_job_and_what_was_served_stays(client):
    first, served = post(client), post(client)
    client.delete(f"/v1/jobs/{first['id']}")
    assert ended(client, served)["result"] == first["result"]
    assert not post(client)["cached"]


def test_identical_requests_that_arrive_together_are_computed_once(client, model):
    with ThreadPoolExecutor(10) as pool:
        jobs = list(pool.map(lambda _: post(client, 0, ask=["hold"]), range(10)))
    model.let("hold")
    jobs = [ended(client, job) for job in jobs]
    assert sorted(job["cached"] for job in jobs) == [False] + 9 * [True]
    assert all(job["result"]["replies"] == ["hold"] for job in jobs)
    assert model.asked("hold") == 1


@pytest.mark.parametrize(("method", "suffix"), [("POST", "/cancel"), ("DELETE", "")])
def test_the_next_in_line_takes_over_from_one_that_is_stopped(client, model, method, suffix):
    leader, second, third = (post(client, 0, ask=["hold"]) for _ in range(3))
    model.wait_for("hold")
    client.request(method, f"/v1/jobs/{leader['id']}{suffix}")
    model.wait_for("hold", times=2)
    model.let("hold")
    assert [ended(client, job)["cached"] for job in (second, third)] == [False, True]


def test_a_failure_is_not_shared_with_those_who_waited(client, model):
    jobs = [post(client, 0, ask=["hold"], then="give up") for _ in range(3)]
    model.let("hold")
    assert [ended(client, job)["usage"]["model_calls"] for job in jobs] == [1, 1, 1]
