"""Says whether stored JSON has the shape that its TypedDict gives it, and so can be trusted."""

import json
import math
import sys
from functools import cache
from pathlib import Path
from types import UnionType
from typing import (
    Any,
    Literal,
    TypeGuard,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from workbook.course.records import Record, Speed
from workbook.model.labs import Lab
from workbook.model.results import LabJson, StageJson
from workbook.model.verdicts import Failure, StageVerdict

ADDED_SINCE_THE_FIRST_RELEASE = {LabJson: {"nvcc", "waste"}}


def read(path: Path) -> Any:
    """None if the file cannot be read, or is not JSON."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def is_sound(record: Any, lab: Lab) -> TypeGuard[Record]:
    """Whether it is a record of that lab, whole, with parts that agree."""
    if not fits(record, Record):
        return False
    result, speed = record["result"], record.get("speed")
    if not record["problem"] and (result is None or "speed" not in record):
        return False
    return (result is None or _is_of(result, lab)) and (speed is None or _has_figures(speed))


def fits(value: Any, kind: Any) -> bool:
    """Fields that the type does not name are passed over, since JSON may gain some."""
    origin, inner = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        required = kind.__required_keys__ - ADDED_SINCE_THE_FIRST_RELEASE.get(kind, set())
        return (
            isinstance(value, dict)
            and required <= value.keys()
            and all(fits(value[key], of) for key, of in _fields(kind).items() if key in value)
            and (kind is not Failure or bool(value["findings"]))
        )
    if origin in (Union, UnionType):
        return any(fits(value, option) for option in inner)
    if origin is Literal:
        return value in inner
    if origin is list:
        return isinstance(value, list) and all(fits(one, inner[0]) for one in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(one, inner[1]) for one in value.values())
    if kind is float:
        return type(value) in (int, float) and abs(value) <= sys.float_info.max  # So no NaN.
    return kind is Any or type(value) is kind


@cache
def _fields(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _is_of(result: LabJson, lab: Lab) -> bool:
    stages = result["stages"]
    return (
        result["lab"] == lab.name
        and [stage["number"] for stage in stages] == [stage.number for stage in lab.stages]
        and all(map(_has_its_score, stages))
        and all(_has_its_status(it) for stage in stages for it in (stage, stage["gpu"]) if it)
        and math.isclose(result["score"], sum(float(stage["score"]) for stage in stages))
    )


def _has_its_score(stage: StageJson) -> bool:
    return stage["score"] == (stage["max_score"] if stage["status"] == "passed" else 0)


def _has_its_status(stage: StageVerdict) -> bool:
    has_failed = stage["status"] in ("failed", "not started")
    if stage["failure"] is None:
        return not has_failed
    return has_failed and bool(stage["failure"]["findings"][0]["message"])


def _has_figures(speed: Speed) -> bool:
    figures = {"peer", "rate", "unit"} if "case" in speed else {"tflops"}
    return bool(speed["failure"]) or {"gpu", *figures} <= speed.keys()
