"""How much heavy work the site does at once. See docs/operating.md."""

from portal.settings.environment import count, number

# For each web process. Each request that runs has a database connection; those that wait have none.
CLAIMBOARD_PAGES_AT_ONCE = count("CLAIMBOARD_PAGES_AT_ONCE", 8)
CLAIMBOARD_UPLOADS_AT_ONCE = count("CLAIMBOARD_UPLOADS_AT_ONCE", 2)
CLAIMBOARD_EXPORTS_AT_ONCE = count("CLAIMBOARD_EXPORTS_AT_ONCE", 1)
# Uploads that may wait for their turn, and as many exports.
CLAIMBOARD_WAITING_REQUESTS = count("CLAIMBOARD_WAITING_REQUESTS", 100)
# On SQLite, how long an import writes before it lets others write.
CLAIMBOARD_IMPORT_STEP_SECONDS = number("CLAIMBOARD_IMPORT_STEP_SECONDS", 1)
