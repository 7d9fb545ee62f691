"""Limits on the work of showing a book."""

from portal.settings.environment import count

# Markdown that takes the parser more steps than this is shown as it was typed.
CLAIMBOARD_RENDER_STEPS_PER_KB = count("CLAIMBOARD_RENDER_STEPS_PER_KB", 3_500)
