"""What do people do here? Settings, URLs, pages, commands."""

import judging  # noqa: F401 (it installs the finder for old module paths)
