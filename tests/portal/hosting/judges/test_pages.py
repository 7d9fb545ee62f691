import subprocess
import sys
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from judging import judge_trials
from judging.models import Attempt, Judge, Trial
from tests.support.factories import client_for, make_entry, make_user
from tests.support.llm import make_llm_judge


@pytest.fixture
def maintainer(db):
    return client_for(make_user(role="maintainer"))


def fields(server, **changes):
    given = {"name": "small", "provider": "openai", "model": "gpt-5.6", "passes": 3}
    return given | {"base_url": server.base_url(), "concurrency": 8} | changes


def test_a_judge_is_added_here_and_tried_by_a_worker(maintainer, provider):
    page = maintainer.post(reverse("new_judge"), fields(provider), follow=True)
    judge = Judge.objects.get(name="small")
    maintainer.post(reverse("try_judge", args=[judge.pk]))
    assert "no worker is running" in page.text
    assert (provider.requests, Trial.objects.count(), "data-busy" in page.text) == ([], 1, True)

    judge_trials.run_waiting()
    judge_trials.run_waiting()

    page = maintainer.get(reverse("site_judge", args=[judge.pk]))
    assert "answered, but wrongly" in page.text and "success" not in page.text
    assert len(provider.requests) == 1 and "data-busy" not in page.text
    provider.vote = lambda cell: "correct"
    maintainer.post(reverse("try_judge", args=[judge.pk]))
    judge_trials.run_waiting()
    assert "The trial succeeded." in maintainer.get(reverse("site_judge", args=[judge.pk])).text
    assert "openai:gpt-5.6" in maintainer.get(reverse("site_judges")).text


def test_a_failed_trial_shows_its_cause_and_the_judge_can_be_redone(maintainer, provider):
    provider.failing = "bad_key"
    address = maintainer.post(reverse("new_judge"), fields(provider, timeout="90.25")).url
    judge_trials.run_waiting()

    page = maintainer.get(address).text
    assert "was not accepted" in page and "dummy" not in page
    assert 'value="90.25"' in maintainer.get(reverse("new_judge"), {"like": "small"}).text
    maintainer.post(f"{address}remove/")
    assert not Judge.objects.filter(name="small").exists()


def test_a_trial_lost_with_its_worker_can_be_made_again(maintainer, provider):
    address = maintainer.post(reverse("new_judge"), fields(provider)).url
    judge_trials._take_next()
    Attempt.objects.update(started_at=timezone.now() - timedelta(hours=1))
    assert "worker stopped" in maintainer.get(address).text
    maintainer.post(f"{address}try/")
    assert Trial.objects.count() == 2


def test_a_refused_form_keeps_what_was_typed_except_a_key(maintainer, provider):
    pasted = {"key_variable": "sk-pasted-key", "base_url": "http://localhost/?key=sk-pasted-key"}
    page = maintainer.post(reverse("new_judge"), fields(provider, **pasted)).text
    assert "ends in _API_KEY" in page and "leave out any password" in page
    assert 'value="gpt-5.6"' in page and "sk-pasted" not in page
    assert not Judge.objects.filter(kind="llm").exists()


def test_a_judge_in_use_stays_but_its_concurrency_can_change(maintainer, provider, benchmark):
    judge = make_llm_judge(provider, official_for=benchmark)
    make_entry(benchmark)
    assert maintainer.post(reverse("remove_judge", args=[judge.pk])).status_code == 409
    maintainer.post(reverse("site_judge", args=[judge.pk]), {"concurrency": 2})
    assert Judge.objects.get(pk=judge.pk).concurrency == 2


def test_only_the_sites_maintainers_get_in(provider, benchmark):
    judge = make_llm_judge(provider)
    addresses = [reverse("new_judge")]
    addresses += [reverse(n, args=[judge.pk]) for n in ("site_judge", "try_judge", "remove_judge")]
    others = [make_user(team="Owls"), make_user(role="maintainer", benchmark=benchmark)]
    for user, status in [(None, 302), *((user, 403) for user in others)]:
        client = client_for(user)
        assert client.get(reverse("site_judges")).status_code == status
        assert {client.post(each, fields(provider)).status_code for each in addresses} == {status}
    assert (Judge.objects.get(kind="llm"), Trial.objects.count()) == (judge, 0)


def test_the_list_takes_no_more_queries_for_more_judges(
    maintainer, provider, benchmark, django_assert_max_num_queries
):
    for number in range(12):
        make_llm_judge(provider, f"model-{number}", official_for=benchmark)
    with django_assert_max_num_queries(14):
        judges_table = maintainer.get(reverse("site_judges")).text.partition("<h2>Spending")[0]
    assert judges_table.count(">Pottery<") == 1


def test_the_web_process_does_not_load_the_model_libraries():
    program = (
        "import sys, django; django.setup(); import portal.urls, judging.tasks;"
        "print([name for name in ('pydantic_ai', 'openai', 'anthropic') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
