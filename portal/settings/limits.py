"""Limits on what one person or team can make the site store or do. See docs/operating.md."""

from portal.settings.environment import count, number

CLAIMBOARD_TEAM_STORAGE_MB = count("CLAIMBOARD_TEAM_STORAGE_MB", 500)
# For one team on one benchmark.
CLAIMBOARD_EXPERIMENTS_PER_TEAM = count("CLAIMBOARD_EXPERIMENTS_PER_TEAM", 500)
CLAIMBOARD_EXPERIMENT_STORAGE_MB = count("CLAIMBOARD_EXPERIMENT_STORAGE_MB", 500)
CLAIMBOARD_TEAMS_PER_PERSON = count("CLAIMBOARD_TEAMS_PER_PERSON", 5)
CLAIMBOARD_TOKENS_PER_PERSON = count("CLAIMBOARD_TOKENS_PER_PERSON", 20)
# Of a prompt or other long text. The whole file can be downloaded.
CLAIMBOARD_SHOWN_KB = count("CLAIMBOARD_SHOWN_KB", 200)

# Markdown that takes the parser more steps than this is shown as it was typed.
CLAIMBOARD_RENDER_STEPS_PER_KB = count("CLAIMBOARD_RENDER_STEPS_PER_KB", 3_500)

# For each web process. Each request that runs has a database connection; those that wait have none.
CLAIMBOARD_PAGES_AT_ONCE = count("CLAIMBOARD_PAGES_AT_ONCE", 8)
CLAIMBOARD_UPLOADS_AT_ONCE = count("CLAIMBOARD_UPLOADS_AT_ONCE", 2)
CLAIMBOARD_EXPORTS_AT_ONCE = count("CLAIMBOARD_EXPORTS_AT_ONCE", 1)
# Uploads that may wait for their turn, and as many exports.
CLAIMBOARD_WAITING_REQUESTS = count("CLAIMBOARD_WAITING_REQUESTS", 100)
# On SQLite, how long an import writes before it lets others write.
CLAIMBOARD_IMPORT_STEP_SECONDS = number("CLAIMBOARD_IMPORT_STEP_SECONDS", 1)

# At 60, a client that waits for each answer before it asks again is never refused.
CLAIMBOARD_VISITOR_SECONDS_PER_MINUTE = count("CLAIMBOARD_VISITOR_SECONDS_PER_MINUTE", 60)
