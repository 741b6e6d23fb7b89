"""A notebook asks the result itself for its HTML, but pages are drawn far above it. The package joins the two."""

from collections.abc import Callable
from typing import Any

render: Callable[[Any], str] | None = None
