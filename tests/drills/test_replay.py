from tests.support.provider import RETRIED, LoopbackProvider, replay
from tests.support.replaying import Replay


def test_replayed_votes_give_the_published_figures_though_a_fifth_of_requests_fail(site, novamart):
    site.environment |= {"CLAIMBOARD_BACKOFF_SECONDS": "0.05", "CLAIMBOARD_LEASE_SECONDS": "30"}
    with LoopbackProvider(replay(novamart), hang=0.2) as provider:
        run = Replay(site, novamart, provider)
        run.add_judge("replayed")
        site.serve()
        entry, provider.failure_rate = "claude-code-2.1.252", 0.2
        run.check_figures(entry, run.judge(run.upload(entry))[0])

    stats = provider.stats()
    assert stats["answers"] == 765
    assert set(stats["failures"]) == set(RETRIED)
    assert 0.15 < sum(stats["failures"].values()) / stats["requests"] < 0.25
    assert stats["peak_concurrency"] <= 16
    assert "dummy" not in site.log.read_text()
