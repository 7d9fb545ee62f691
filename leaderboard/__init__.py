"""How do entries compare, and who may see them?"""

import judging  # noqa: F401 (it installs the finder for old module paths)
