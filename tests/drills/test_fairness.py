"""Other work does not starve a new submission."""

from tests.support.contest import invent_books
from tests.support.servers import wait_until

PENDING = """SELECT count(*) FROM judging_verdict cell JOIN judging_job job ON job.id = cell.job_id
    WHERE cell.value = '' AND job.state = 'running'"""


def requests_while_judging(contest, team, **options):
    """How many requests went to other work between an upload and its own last one."""
    books, start = invent_books(), len(contest.provider.requests)
    contest.upload(team, books, **options).judged()
    texts = {book.decode().strip() for book in books}
    its_own = [request.cell.book.strip() in texts for request in contest.provider.requests[start:]]
    while not its_own[-1]:
        its_own.pop()
    return its_own.count(False)


def wait_for_requests(contest, count):
    enough = len(contest.provider.requests) + count
    wait_until(lambda: len(contest.provider.requests) >= enough, "the other work to be under way")


def test_a_new_submission_overtakes_a_large_job(contest, teams):
    contest.add_benchmark("tome", claims=400)
    contest.judge_officially("tome")
    large = contest.upload(next(teams), invent_books(), slug="tome")
    try:
        wait_for_requests(contest, 3 * contest.requests_an_entry)
        others = requests_while_judging(contest, next(teams))
        print(f"{others} other requests went out while its own {contest.requests_an_entry} did.")
        assert others <= 2 * contest.requests_an_entry
        assert large.get()["status"] == "judging"
    finally:
        large.team.post(f"/api/v1/submissions/{large.id}/withdraw/").raise_for_status()
        wait_until(lambda: contest.provider.in_flight == 0, "its requests to end")


def test_a_new_submission_overtakes_a_whole_rejudging(contest, teams):
    site = contest.site
    contest.add_benchmark("archive", claims=8, entries=40)
    contest.judge_officially("archive")
    try:
        wait_for_requests(contest, 20)
        others = requests_while_judging(contest, next(teams))
        print(f"{others} other requests went out while its own {contest.requests_an_entry} did.")
        assert others <= 2 * contest.requests_an_entry
        assert site.sql(PENDING)[0][0] > 20 * 3 * 8
    finally:
        site.sql("UPDATE judging_job SET state = 'cancelled' WHERE state = 'running'")
        wait_until(lambda: contest.provider.in_flight == 0, "its requests to end")
