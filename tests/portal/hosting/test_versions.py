from judging import claimsets
from tests.support.factories import make_benchmark, make_claims


def test_a_long_list_of_changed_claims_is_paged(db, client):
    def claims(colour):
        return make_claims({f"K-{n:02}": f"Kiln {n} is {colour}." for n in range(60)})

    benchmark = make_benchmark(claims=claims("red"))
    claimsets.release(claimsets.draft(benchmark, claims("blue"), strata=[]))
    first, second = (client.get("/b/pottery/versions/", {"page": n}).text for n in (1, 2))
    assert [page.count('<details class="change"') for page in (first, second)] == [50, 10]
    assert "Changed claims 51 to 60 of 60." in second
