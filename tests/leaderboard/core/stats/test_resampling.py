from concurrent.futures import ThreadPoolExecutor

from leaderboard.core.stats import resampling


def test_threads_share_one_matrix_and_old_ones_are_dropped(monkeypatch):
    monkeypatch.setattr(resampling, "_kept", {})
    monkeypatch.setattr(resampling, "_KEPT_BYTES", 250 * resampling.RESAMPLES)
    with ThreadPoolExecutor(8) as pool:
        matrices = list(pool.map(resampling._large_matrix, [101] * 8))
    assert len(set(map(id, matrices))) == 1
    for claims, kept in ((102, [101, 102]), (103, [102, 103]), (300, [300])):
        assert resampling.total_bounds([1] * claims) == (claims, claims)
        assert list(resampling._kept) == kept
