import threading

import pytest

from portal.celery import app


@pytest.fixture
def connect(tmp_path):
    options = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path)}
    return lambda: app.connection_for_write(transport_options=options)


def send(connection, task, *ids):
    app.send_task(task, args=ids, connection=connection)


def receive(connection):
    received = []
    while message := connection.default_channel.basic_get("celery", no_ack=True):
        received.append((message.headers["task"], *message.decode()[0]))
    return received


def test_a_task_that_still_waits_is_not_queued_again(connect):
    with connect() as connection:
        for task in [("sweep",), ("work", 1), ("sweep",), ("work", 2), ("work", 1)]:
            send(connection, *task)
        assert sorted(receive(connection)) == [("sweep",), ("work", 1), ("work", 2)]
        send(connection, "sweep")
        assert receive(connection) == [("sweep",)]


def test_files_that_a_crash_left_do_no_harm(connect, tmp_path):
    (tmp_path / "empty.celery.msg").touch()
    (tmp_path / "half.celery.msg").write_bytes(b'{"body": "\xff')
    with connect() as connection:
        send(connection, "work", 1)
        assert receive(connection) == [("work", 1)]
    assert list(tmp_path.iterdir()) == []


def test_readers_that_race_a_writer_get_each_message_once(connect):
    received, written = [], threading.Event()

    def read():
        with connect() as connection:
            while not written.is_set():
                received.extend(receive(connection))
            received.extend(receive(connection))

    readers = [threading.Thread(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    with connect() as connection:
        for number in range(40):
            send(connection, "work", number)
    written.set()
    for reader in readers:
        reader.join()
    assert sorted(received) == [("work", number) for number in range(40)]
