"""Finding judges."""

from judging.core.errors import InputError
from judging.core.offline import VERSION
from judging.models import Judge

OFFLINE = "offline"


def offline_judge() -> Judge:
    defaults = {"kind": Judge.Kind.OFFLINE, "model": VERSION, "passes": 1}
    return Judge.objects.get_or_create(name=OFFLINE, defaults=defaults)[0]


def find_judge(name: str) -> Judge:
    judge = offline_judge() if name == OFFLINE else Judge.objects.filter(name=name).first()
    if judge is None:
        known = ", ".join(sorted({OFFLINE, *Judge.objects.values_list("name", flat=True)}))
        raise InputError(f"There is no judge named {name!r}. The judges are: {known}.")
    return judge
