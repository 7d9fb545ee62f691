"""Programs written against a release keep working, wherever its modules are now."""

import subprocess
import sys
from importlib import import_module
from operator import attrgetter

import pytest

from judging.old_paths import NEW_PATHS
from tests.support import interface, releases
from tests.support.site import ROOT


@pytest.mark.parametrize("release", releases.folders(), ids=lambda path: path.name)
def test_every_released_module_and_name_is_there(release):
    released, missing = interface.read(releases.names_file(release.name)), []
    for path, names in released.items():
        module = import_module(path)
        for name in names:
            try:
                attrgetter(name)(module)
            except AttributeError:
                missing.append(f"{path}.{name}")
    assert len(released) >= 392
    assert missing == []


def test_an_old_path_gives_the_same_module_as_the_new_one():
    assert NEW_PATHS["leaderboard.rescoring"] == "leaderboard.scores.rescore"
    for old, new in NEW_PATHS.items():
        assert import_module(old) is import_module(new)
        assert import_module(new).__spec__.name == new


@pytest.mark.parametrize(
    "statement",
    [
        "from leaderboard.core.layout import settings as found",
        "import judging.core.text; found = judging.core.text",
        "import portal.client as found",
    ],
)
def test_an_old_path_works_as_a_programs_first_import(statement):
    program = f"{statement}; print(found.__name__)"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert printed.strip() in NEW_PATHS.values()
