"""A site with nothing in it, which is what a command makes when it runs in the wrong folder."""

from django.db import connection

from judging.models import Benchmark
from portal.accounts.models import User

EMPTY_WARNING = (
    "This site has no accounts or benchmarks. If you meant another, run the command in the folder "
    "where you run `serve`, or set CLAIMBOARD_DATA_DIR or DATABASE_URL."
)


def is_empty() -> bool:
    tables = connection.introspection.table_names()
    return not any(
        model._meta.db_table in tables and model.objects.exists() for model in (User, Benchmark)
    )
