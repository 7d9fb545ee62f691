"""What one NovaMart entry costs to judge, on a provider that bills as the recorded calls did."""

import json
import re

import pytest
import yaml

from tests.support.provider import LoopbackProvider, replay
from tests.support.provider_billing import RECORDED
from tests.support.replaying import HAIKU_RECORD, MODEL, Replay
from tests.support.site import Site

ENTRY, EARLIER_ENTRY = "claude-code-2.1.252", "cursor-3.15.6"
REQUESTS = 3 * 51 * 5
TWO_AGREEING = ("--stop-after-agreeing", 2)
FLEX_MODEL = "openai:gpt-6-luna"  # Anthropic has no flex tier. The prices are the same.


@pytest.fixture(scope="module")
def run(novamart, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("costs"), CLAIMBOARD_LEASE_SECONDS="30")
    votes = replay(novamart, HAIKU_RECORD)
    with LoopbackProvider(votes, latency=0.05, counting=RECORDED) as provider:
        run = Replay(site, novamart, provider)
        # Fifteen claims, so that one book gives a judge about 30 answers to learn from.
        files = sorted((novamart / "claims").glob("*.yaml"))
        claims = [claim for path in files for claim in yaml.safe_load(path.read_text())]
        (site.folder / "few" / "claims").mkdir(parents=True)
        (site.folder / "few" / "claims" / "few.yaml").write_text(yaml.safe_dump(claims[:15]))
        site.run("import_benchmark", site.folder / "few", "--slug", "few")
        yield run


def judge_the_entry(run, judge):
    """The provider's figures, and the finished `score`."""
    run.provider.reset()
    finished = run.score(judge, run.books(ENTRY))
    return run.provider.stats(), finished


def five_passes_uncached(run, judge, *options):
    run.add_judge(judge, *options, official=False)
    run.provider.caches = False
    billed, finished = judge_the_entry(run, judge)
    run.provider.caches = True
    assert (billed["requests"], billed["cache_read_tokens"]) == (REQUESTS, 0)
    published = run.published(ENTRY, HAIKU_RECORD)
    assert json.loads(finished.stdout)["mean_recall"] == published["mean_recall"]
    return billed


@pytest.fixture(scope="module")
def baseline(run):
    return five_passes_uncached(run, "baseline")


@pytest.fixture(scope="module")
def novamarts_bill(run, novamart):
    """The baseline of the whole bill. Its requests are longer than the built-in ones."""
    return five_passes_uncached(run, "theirs", "--protocol", novamart / "judge-v2.yaml")["usd"]


@pytest.mark.parametrize(
    ("name", "options", "most"),
    [("five passes", (), 0.15), ("stopping when decided", ("--stop-when-decided",), 0.10)],
)
def test_the_input_that_is_billed(run, baseline, target, name, options, most):
    run.add_judge(judge := name.replace(" ", "-"), *options, official=False)
    billed, _ = judge_the_entry(run, judge)
    target(
        f"billed input, {name} / baseline",
        billed["billed_input"] / baseline["billed_input"],
        at_most=most,
        note=f"{billed['requests']} requests; whole bill {billed['usd'] / baseline['usd']:.1%}",
    )


@pytest.mark.parametrize(
    ("name", "most"), [("built-in", 0.21), ("flex", 0.11), ("novamart-protocol", 0.36)]
)
def test_the_whole_bill_and_its_estimate(
    run, baseline, novamarts_bill, novamart, target, name, most
):
    options = {
        "built-in": (),
        "flex": ("--service-tier", "flex"),
        "novamart-protocol": ("--protocol", novamart / "judge-v2.yaml"),
    }
    model = FLEX_MODEL if name == "flex" else MODEL
    run.add_judge(name, *TWO_AGREEING, *options[name], model=model, official=False)
    run.provider.reset()
    run.score(name, run.books(EARLIER_ENTRY)[:1], benchmark="few")
    answers = run.provider.stats()["answers"]
    assert 30 <= answers < 40

    billed, finished = judge_the_entry(run, name)
    estimate = re.search(r"Estimate: .*about \$([\d.]+) and at most \$([\d.]+\d)", finished.stderr)
    likely, ceiling = map(float, estimate.groups())
    assert json.loads(finished.stdout)["cost_usd"] == pytest.approx(billed["usd"], rel=0.01)
    assert billed["usd"] < ceiling
    target(
        f"whole bill, {name}, two agreeing passes / NovaMart's 765 uncached requests",
        billed["usd"] / novamarts_bill,
        at_most=most,
        note=f"${billed['usd']:.4f} of ${novamarts_bill:.4f}; {billed['requests']} requests; "
        f"{billed['usd'] / baseline['usd']:.2%} of uncached built-in ones, ${baseline['usd']:.4f}",
    )
    target(
        f"error of the estimate, {name}",
        abs(likely / billed["usd"] - 1),
        at_most=0.2,
        note=f"${likely:.2f}, after {answers} answers",
    )
