"""Backups between real databases and file stores, and the bucket's privacy."""

import json

import httpx
import pytest

from tests.support import releases
from tests.support.contest import invent_books
from tests.support.servers import SeaweedFS, wait_until
from tests.support.site import Site


@pytest.mark.short
def test_an_embedded_site_moves_to_postgresql_and_s3(tmp_path, postgres, s3):
    release = releases.folders()[-1]
    embedded = releases.open_copy(release, tmp_path / "embedded")
    embedded.run("backup", tmp_path / "backup.zip")
    moved = Site(tmp_path / "moved", DATABASE_URL=postgres.new_database(), **s3.new_bucket())
    moved.run("restore", tmp_path / "backup.zip")
    releases.assert_whole(moved, release)
    assert not (moved.data_dir / "files").exists() and not (moved.data_dir / "db.sqlite3").exists()


def test_a_backup_taken_during_judging_is_whole_and_its_judging_finishes(contest, teams, tmp_path):
    site, usual = contest.site, contest.provider.latency
    contest.provider.latency = 5
    try:
        upload = contest.upload(next(teams), invent_books())
        wait_until(upload.votes, "some votes")
        site.run("backup", tmp_path / "backup.zip")
    finally:
        contest.provider.latency = usual
    verdicts = [book["verdicts"] for book in upload.judged()["books"]]

    copy = Site(tmp_path / "copy")
    copy.run("restore", tmp_path / "backup.zip")
    assert "Nothing has drifted" in copy.run("check_data").stdout
    asked = len(contest.provider.requests)
    try:
        copy.serve()
        token = {"Authorization": upload.team.headers["Authorization"]}
        upload.team = httpx.Client(base_url=copy.url, headers=token, timeout=60, trust_env=False)
        assert [book["verdicts"] for book in upload.judged()["books"]] == verdicts
    finally:
        copy.kill()
    assert 0 < len(contest.provider.requests) - asked < contest.requests_an_entry


def test_books_are_private_and_a_public_bucket_is_reported(tmp_path):
    with SeaweedFS() as s3:
        settings = s3.new_bucket()
        bucket, site = settings["CLAIMBOARD_S3_BUCKET"], Site(tmp_path, **settings)
        site.run("restore", releases.folders()[-1] / "backup.zip")
        key = s3.client.list_objects_v2(Bucket=bucket, Prefix="books/")["Contents"][0]["Key"]
        for path in (bucket, f"{bucket}/{key}"):
            assert httpx.get(f"{s3.url}/{path}", trust_env=False).status_code == 403
        assert "Nothing has drifted" in site.run("check_data").stdout
        wrong = site.run("check_data", check=False, CLAIMBOARD_S3_SECRET_KEY="dummy-wrong-secret")
        assert (wrong.returncode, "The file store is not answering" in wrong.stderr) == (1, True)

        for_all = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
        statement = for_all | {"Resource": f"arn:aws:s3:::{bucket}/*"}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        s3.client.put_bucket_policy(Bucket=bucket, Policy=policy)
        assert "lets anyone read books" in site.run("check_data", check=False).stdout
