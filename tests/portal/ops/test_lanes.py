import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event, get_ident

import pytest

from portal.ops.serving.lanes import Lanes, threads_needed
from tests.support.servers import wait_until

PAGE = {"PATH_INFO": "/b/kilns/"}
EXPORT = {"PATH_INFO": "/b/kilns/export.zip"}
UPLOAD = {
    "PATH_INFO": "/api/v1/benchmarks/kilns/submissions/",
    "CONTENT_TYPE": "multipart/form-data",
}


def ask(lanes, environ):
    statuses = []
    body = b"".join(lanes(environ, lambda status, _: statuses.append(int(status[:3]))))
    return statuses[0], body.decode()


@pytest.mark.parametrize(("heavy", "other"), [(UPLOAD, EXPORT), (EXPORT, UPLOAD)])
def test_a_full_lane_refuses_more_of_its_kind_and_stops_nothing_else(settings, heavy, other):
    settings.CLAIMBOARD_UPLOADS_AT_ONCE = settings.CLAIMBOARD_EXPORTS_AT_ONCE = 2
    settings.CLAIMBOARD_WAITING_REQUESTS = 3
    may_finish, running = Event(), []

    def application(environ, start_response):
        if environ is heavy:
            running.append(get_ident())
            may_finish.wait(60)
        start_response("200 OK", [])
        return [b"done"]

    lanes = Lanes(application)
    with ThreadPoolExecutor(threads_needed()) as server:
        burst = [server.submit(ask, lanes, heavy) for _ in range(6)]
        try:
            status, body = next(as_completed(burst)).result()
            wait_until(lambda: len(running) == 2, "two to run")
            for environ in (PAGE, other):
                assert server.submit(ask, lanes, environ).result() == (200, "done")
        finally:
            may_finish.set()
    message = json.loads(body)["detail"] if heavy is UPLOAD else body
    assert status == 503 and "the limit of 3 waiting" in message
    assert sorted(each.result()[0] for each in burst) == [200] * 5 + [503]
    assert ask(lanes, heavy) == (200, "done")
    # A thread keeps a database connection.
    assert len(set(running)) == 2
