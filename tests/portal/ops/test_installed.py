"""Installed outside the checkout, `claimboard serve` brings its templates, styles and demo."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support import needs
from tests.support.site import ROOT, Site

pytestmark = pytest.mark.needs_more


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def repository(tmp_path):
    """A git repository of the working tree, so that uncommitted work is tested too."""
    git = needs.program("git")
    if not (ROOT / ".git").exists():
        needs.absent("this is not a git checkout")
    folder = tmp_path / "repository"
    for name in run(git, "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run(git, *step, cwd=folder)
    return folder


def install(source, target):
    """The dependencies are this environment's, so nothing is downloaded."""
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *options, "--target", target, source)
    return {path.relative_to(target) for path in target.glob("[jlp]*/**/*") if path.is_file()}


def test_a_wheel_and_a_git_url_install_the_same_working_site(repository, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
    installed = tmp_path / "from-wheel"
    from_wheel = install(next(tmp_path.glob("*.whl")), installed)
    assert Path("portal/cli.py") in from_wheel
    assert install(f"git+{repository.as_uri()}", tmp_path / "from-git") == from_wheel

    program = [sys.executable, str(installed / "bin" / "claimboard")]
    site = Site(tmp_path / "site", program=program, PYTHONPATH=str(installed))
    where = site.run("shell", "-v0", "-c", "import portal; print(portal.__file__)").stdout
    assert where.startswith(str(installed))
    try:
        with httpx.Client(base_url=site.serve().url, trust_env=False, timeout=60) as client:
            page = client.get("/b/demo/plots/").text
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert "Archivist" in page and any("plotly" in asset for asset in assets)
            assert {client.get(asset).status_code for asset in assets} == {200}
    finally:
        site.kill()
