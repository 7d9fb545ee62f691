"""The Python names that docs/api.md declares public."""

import re
import shutil
import subprocess
import sys

from portal.ops import demo
from tests.support.site import ROOT

SECTION = (ROOT / "docs/api.md").read_text().partition("\n## Python\n")[2].partition("\n## ")[0]


def run_without_django(program, folder):
    guarded = f"import sys; sys.path.insert(0, {str(ROOT)!r}); sys.modules['django'] = None\n"
    return subprocess.check_output([sys.executable, "-c", guarded + program], cwd=folder, text=True)


def test_every_listed_name_imports(tmp_path):
    rows = re.findall(r"^\| `([\w.]+)` \| (.*?) \|", SECTION, re.MULTILINE)
    assert len(rows) >= 8
    imports = [f"from {module} import {names.replace('`', '')}" for module, names in rows]
    assert run_without_django("\n".join([*imports, "print('ok')"]), tmp_path) == "ok\n"


def test_the_example_scores_the_sample_books(tmp_path):
    shutil.copytree(demo.FOLDER / "sample", tmp_path, dirs_exist_ok=True)
    shutil.copytree(demo.FOLDER / "claims", tmp_path / "claims")
    example = re.search(r"```python\n(.*?)```", SECTION, re.DOTALL)[1]
    assert run_without_django(example, tmp_path) == "58.3\n"  # 7, 8 and 6 of 12 claims
