import pytest
from django.core import serializers
from django.core.management import call_command

from judging.core.errors import InputError, Refusal
from judging.judges import config_of
from judging.llm.prompt import prompt_digest
from judging.models import Attempt, AuditEvent, Judge, Trial
from leaderboard.boards import official_board
from tests.support import factories


@pytest.fixture
def add_judge(db, provider, capsys):
    def add_judge(*options, name="haiku", model="anthropic:claude-haiku-4-5"):
        address = provider.base_url(model)
        call_command("add_judge", name, "--model", model, "--base-url", address, *map(str, options))
        return capsys.readouterr()

    return add_judge


def test_a_judge_is_pinned_and_tried_with_one_request(add_judge, provider):
    said = add_judge("--concurrency", 4, "--stop-when-decided", "--timeout", "90")

    judge = Judge.objects.get()
    assert (judge.model, judge.passes, judge.concurrency) == ("anthropic:claude-haiku-4-5", 5, 4)
    assert (judge.stop_when_decided, config_of(judge).timeout) == (True, 90)
    assert judge.prompt_digest == prompt_digest(judge.prompt)
    assert "claude-haiku-4-5 answered" in said.out
    assert len(provider.requests) == Attempt.objects.filter(cost_usd__gt=0).count() == 1
    stored = [judge, *Attempt.objects.all(), *Trial.objects.all(), *AuditEvent.objects.all()]
    assert "dummy" not in serializers.serialize("json", stored)


def test_the_cheaper_settings_are_pinned_and_checked(add_judge):
    cheap = ("--no-try", "--service-tier", "flex", "--stop-after-agreeing")
    add_judge(*cheap, 2, model="openai:gpt-5-mini")
    judge = Judge.objects.get()
    assert (judge.stop_after_agreeing, judge.stop_when_decided) == (2, True)
    assert (config_of(judge).service_tier, config_of(judge).timeout) == ("flex", 960)
    with pytest.raises(InputError, match="settings cannot be changed"):
        add_judge(*cheap, 3, model="openai:gpt-5-mini")
    for count in (-1, 1, 5):
        with pytest.raises(InputError, match="at least 2, and less than"):
            add_judge(*cheap, count, name="other", model="openai:gpt-5-mini")
    with pytest.raises(InputError, match="Anthropic has no flex tier"):
        add_judge(*cheap, 2, name="other")


def test_repeating_it_can_change_the_concurrency_and_nothing_else(add_judge):
    add_judge("--no-try")
    add_judge("--no-try", "--concurrency", 3)
    add_judge("--no-try")
    assert Judge.objects.get().concurrency == 3
    with pytest.raises(InputError, match="settings cannot be changed"):
        add_judge("--passes", 3)


@pytest.mark.parametrize("failure", ["bad_key", "retired", "rate_limit", "bad_json"])
def test_a_judge_that_cannot_work_is_not_added(add_judge, provider, failure):
    provider.failing = failure
    with pytest.raises(Refusal, match="--no-try") as refusal:
        add_judge()
    assert "dummy" not in str(refusal.value)
    assert not Judge.objects.exists()


def test_a_failed_trial_can_be_overridden(add_judge, provider):
    provider.failing = "rate_limit"
    assert "rate limit" in add_judge("--force").err
    assert "rate limit" in add_judge("--concurrency", 2).err
    assert Judge.objects.get().concurrency == 2
    provider.failing = "bad_key"
    with pytest.raises(Refusal, match="Nothing was changed"):
        add_judge("--concurrency", 3)


@pytest.mark.parametrize(
    ("options", "given", "words"),
    [
        ([], {"name": "a/b"}, "letters, digits"),
        ([], {"name": "Offline"}, "built-in"),
        ([], {"model": "claude"}, "PROVIDER:MODEL"),
        (["--concurrency", 0], {}, "concurrency: Give a number from 1"),
        (["--passes", 99], {}, "passes: Give a number from 1"),
        (["--input-price", "free"], {}, "input_price"),
        (["--prompt", "absent.md"], {}, "absent.md: The file cannot be read"),
        (["--official-for", "absent"], {}, "no benchmark 'absent'"),
    ],
)
def test_bad_input_is_named_and_sends_nothing(add_judge, provider, options, given, words):
    with pytest.raises(InputError, match=words):
        add_judge(*options, **given)
    assert (provider.requests, Judge.objects.count()) == ([], 0)


def test_an_own_prompt_is_sent_and_checked_for_the_answers(
    add_judge, provider, benchmark, tmp_path
):
    prompt = tmp_path / "prompt.txt"
    prompt.write_text("Be strict.\r\n" + "\r\n".join(factories.FACTS.values()), "utf-16")
    assert "repeats the wording of 6 claims of Pottery" in add_judge("--prompt", prompt).err
    assert provider.requests[0].blocks[0].text.startswith("Be strict.\nThe kiln")


def test_the_official_judge_changes_once_the_published_entries_are_judged(add_judge, benchmark):
    factories.make_published(benchmark)
    said = add_judge("--official-for", "pottery", "--passes", 1)
    assert "Estimate: 18 requests" in said.err
    assert "(1 to go)" in said.out
    assert official_board(benchmark) is None

    factories.drain()
    assert official_board(benchmark).judge.name == "haiku"
