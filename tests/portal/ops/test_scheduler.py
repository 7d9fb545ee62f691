import time
from datetime import timedelta

from celery import Celery
from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string


def test_every_sweep_is_sent_on_time_after_the_clock_is_set_back(monkeypatch):
    app = Celery(broker="memory://", set_as_current=False)
    app.conf.beat_schedule = settings.CELERY_BEAT_SCHEDULE
    scheduler = import_string(settings.CELERY_BEAT_SCHEDULER.replace(":", "."))(app)
    sent, sweeps = [], sorted(app.conf.beat_schedule)
    monkeypatch.setattr(scheduler, "apply_entry", lambda entry, **_: sent.append(entry.task))
    monkeypatch.setattr(time, "monotonic", lambda: 100)
    pause = scheduler.tick()
    scheduler.tick()
    assert (sorted(sent), pause) == (sweeps, settings.CLAIMBOARD_SWEEP_SECONDS)

    monkeypatch.setattr(app, "now", lambda: timezone.now() - timedelta(hours=1))
    monkeypatch.setattr(time, "monotonic", lambda: 100 + pause)
    scheduler.tick()
    assert sorted(sent) == sorted(sweeps * 2)
