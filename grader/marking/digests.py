"""Short hashes of answers, by which equal ones are grouped and a person's mark stays with what they saw."""

import hashlib
import json
from typing import Any

import numpy as np

from grader.values import wire
from grader.values.numeric import as_numbers, magnitude
from grader.values.plots import Plot


def digest(*parts: object) -> str:
    """Hash parts that JSON can write."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def fingerprint(value: Any) -> str:
    """Hash a value, so that those which differ only by rounding noise are equal."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:20]


def _canonical(value: Any) -> str:
    if isinstance(value, Plot):
        return _canonical([*(series.points for series in value.series), *value.images])
    if (numbers := as_numbers(value)) is not None:
        with np.errstate(all="ignore"):
            scale = float(f"{magnitude(numbers):.6g}")
            return f"{scale}{wire.encode((numbers / (scale or 1)).round(5) + 0.0)}"
    return "".join(map(_canonical, value)) if isinstance(value, list | tuple) else wire.encode(value)
