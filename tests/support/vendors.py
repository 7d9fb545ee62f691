"""Forty invented facts as an Excel sheet, and Word files that state some of them."""

from tests.support.documents import word_book
from tests.support.workbooks import workbook

_AREAS = {
    "Billing": """
        Invoice totals / are stored in pennies.
        Refunds over 500 euros / need a second signature.
        Expired coupons / still reduce quarterly revenue.
        Security deposits / sit in a separate ledger.
        The fuel surcharge / was abolished last autumn.
        Gift vouchers / never attract sales tax.
        Volume rebates / get paid each January.
        Legacy tariffs / apply to Danish subscribers.
        Failed card payments / retry after 72 hours.
        Currency conversion / follows yesterday's closing rate.
    """,
    "Shipping": """
        Pallet weights / exclude wooden packaging.
        Saturday couriers / scan under Friday's date.
        Lost parcels / remain marked as travelling.
        Rail freight / lacks tracking numbers.
        Export manifests / repeat every hazardous item.
        The Porto depot / keeps its clocks on UTC.
        Chilled crates / log temperature hourly.
        Island deliveries / wait for the weekly ferry.
        Driver overtime / comes from paper timesheets.
        Customs codes / lost their leading zeros.
    """,
    "Customers": """
        Guest checkouts / create duplicate profiles.
        Loyalty stars / vanish following 18 idle months.
        Survey answers / run backwards from best to worst.
        Referral bonuses / reward both friends.
        Phone complaints / bypass the helpdesk.
        Newsletter opens / include robot traffic.
        Churn figures / ignore paused memberships.
        Irish postcodes / are mostly blank.
        Marketing consent / defaults to false.
        Free trials / inflate active seats.
    """,
    "Stock": """
        Shelf labels / show outdated aisle letters.
        Recycled barcodes / point at retired products.
        Supplier ratings / were typed by interns.
        Mixed batches / inherit the earliest expiry.
        Spoiled fruit / is written off overnight.
        Reorder thresholds / double before Easter.
        Quarantine bins / count towards availability.
        Annual stocktakes / overwrite movement history.
        Showroom samples / carry negative quantities.
        Fabric offcuts / are measured in yards.
    """,
}
_HALVES = [
    (*line.strip().split(" / "), area)
    for area, lines in _AREAS.items()
    for line in lines.strip().splitlines()
]
FACTS = [(f"{subject} {rest}", area) for subject, rest, area in _HALVES]
# The positions of the facts that each vendor states. Nobody states the last four.
STATED = {
    "Alder Data": [*range(20), *range(20, 24), *range(30, 34)],
    "Birch Analytics": [*range(4), *range(20, 30)],
    "Cedar": [*range(10, 13), *range(30, 36)],
}


def sheet():
    return workbook(Facts=[("Fact", "Area"), *FACTS])


def text_of(vendor):
    """With a word of the vendor's own in each fact, so that it is not flagged as a copy."""
    aside = ("indeed", "apparently", "evidently")[list(STATED).index(vendor)]
    return "\n\n".join(f"{_HALVES[at][0]} {aside} {_HALVES[at][1]}" for at in STATED[vendor])


def document(vendor):
    return word_book(text_of(vendor))
