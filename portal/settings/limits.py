"""Limits on what one person or team can make the site store or do. See docs/operating.md."""

from portal.settings.environment import count

CLAIMBOARD_TEAM_STORAGE_MB = count("CLAIMBOARD_TEAM_STORAGE_MB", 500)
CLAIMBOARD_TEAMS_PER_PERSON = count("CLAIMBOARD_TEAMS_PER_PERSON", 5)
CLAIMBOARD_TOKENS_PER_PERSON = count("CLAIMBOARD_TOKENS_PER_PERSON", 20)
# Of a prompt or other long text. The whole file can be downloaded.
CLAIMBOARD_SHOWN_KB = count("CLAIMBOARD_SHOWN_KB", 200)
