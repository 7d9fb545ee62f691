import pytest

from judging.core.errors import InputError
from judging.judges import find_judge
from judging.models import Judge


def test_an_unknown_name_lists_no_failed_or_removed_judge(db):
    for kind in ("llm", "failed", "removed"):
        Judge.objects.create(name=f"{kind}-judge", kind=kind)
    with pytest.raises(InputError, match=r"The judges are: llm-judge, offline\."):
        find_judge("unknown")
