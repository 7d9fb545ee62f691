from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.finders import FileSystemFinder
from django.core.files.storage import FileSystemStorage


class PlotlyFinder(FileSystemFinder):
    """Offers the plotly.min.js in Plotly's wheel as `plotly/plotly.min.js`."""

    def __init__(self) -> None:
        spec = find_spec("plotly")
        assert spec is not None and spec.origin is not None
        root = str(Path(spec.origin).parent / "package_data")
        self.storage = FileSystemStorage(location=root)
        self.storage.prefix = "plotly"  # type: ignore[attr-defined]
        self.locations = [("plotly", root)]

    def check(self, **kwargs: Any) -> list[Any]:
        return []

    def list(self, ignore_patterns: Any) -> Any:
        yield "plotly.min.js", self.storage
