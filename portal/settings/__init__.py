"""Settings, all from the environment. With none set, everything lives in one data folder."""

from portal.settings.accounts import *  # noqa: F403
from portal.settings.limits import *  # noqa: F403
from portal.settings.security import *  # noqa: F403
from portal.settings.services import *  # noqa: F403
from portal.settings.site import *  # noqa: F403
