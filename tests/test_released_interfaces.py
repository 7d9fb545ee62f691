"""Each release's commands, options, URLs, API keys and variables are still there."""

import pytest

from tests.support import interface, releases


@pytest.fixture(scope="module")
def today():
    return interface.outside_python()


@pytest.mark.parametrize("release", releases.folders(), ids=lambda path: path.name)
def test_nothing_that_a_release_offered_is_gone(release, today):
    then = interface.read(releases.interface_file(release.name))
    assert "--slug" in then["command:import_benchmark"]
    assert "200.results.mean_recall" in then["GET:/api/v1/benchmarks/*/leaderboard/"]
    gone = [subject for subject in then if subject not in today]
    for subject in then.keys() & today.keys():
        gone += [f"{subject} {word}" for word in then[subject] if word not in today[subject]]
    assert gone == []
