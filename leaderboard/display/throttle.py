"""A limit on the time that a web process spends building public pages for one visitor.

Time is counted, not requests, because one page can cost a hundred times as much as another.
Each process counts in its own memory, so a request writes nothing to the database.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv6Address, ip_address, ip_network
from math import ceil
from time import monotonic

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from judging.core.errors import TooMany

# A visitor may use this many seconds' allowance in advance.
_ADVANCE = 30
_MOST_VISITORS = 10_000

# For each recent visitor, the moment by which their allowance covers all that they have used.
paid_up_at: OrderedDict[str, float] = OrderedDict()
_lock = threading.Lock()


@contextmanager
def metered(request: HttpRequest) -> Iterator[None]:
    """Charge the block's time to the visitor. Raises TooMany if their allowance is used up."""
    allowance = settings.CLAIMBOARD_VISITOR_SECONDS_PER_MINUTE
    visitor, started = _visitor(request), monotonic()
    if (wait := ceil(paid_up_at.get(visitor, started) - started - _ADVANCE)) > 0:
        raise TooMany(
            f"Requests from your address have used more than their limit of {allowance} seconds "
            f"of this site's time a minute. Try again in {wait} s, and send fewer at once.",
            retry_after=wait,
        )
    try:
        yield
    finally:
        cost = (monotonic() - started) * 60 / allowance
        with _lock:
            paid_up_at[visitor] = max(paid_up_at.get(visitor, started), started) + cost
            paid_up_at.move_to_end(visitor)
            if len(paid_up_at) > _MOST_VISITORS:
                paid_up_at.popitem(last=False)


def _visitor(request: HttpRequest) -> str:
    """The address behind the trusted proxies, by the same rule as the limits on signing in."""
    try:
        address = ip_address(get_adapter().get_client_ip(request))
    except (PermissionDenied, ValueError):
        return ""
    if isinstance(address, IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
