"""A trace as a file, which replays with no compiler. `docs/real.md` describes the format."""

import json
from dataclasses import asdict
from typing import Any, NamedTuple

from irkit.ir import Diagnostic
from irkit.real.states import State, Trouble
from irkit.real.timeline import Change, Kind

FORMAT, VERSION = "irkit trace", 1


class Recording(NamedTuple):
    compiler: str
    version: str  # The compiler's.
    flags: list[str]
    program: str
    start: State
    changes: list[Change]
    end: State


def dumps(recording: Recording) -> str:
    fields = recording._asdict() | {"start": asdict(recording.start), "end": asdict(recording.end)}
    fields["changes"] = [change._asdict() | {"after": asdict(change.after)} for change in recording.changes]
    return json.dumps({"format": FORMAT, "format_version": VERSION, **fields}, indent=1) + "\n"


def loads(text: str | bytes, name: str) -> Recording:
    try:
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError(f"its format is {fields['format']!r}")
        if fields["format_version"] != VERSION:
            raise Diagnostic(f"{name} has format version {fields['format_version']!r}, and this irkit reads {VERSION}")
        compiler, version, program = _texts(fields["compiler"], fields["version"], fields["program"])
        changes = [_change(change) for change in fields["changes"]]
        start, end = _state(fields["start"]), _state(fields["end"])
        return Recording(compiler, version, _texts(*fields["flags"]), program, start, changes, end)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        why = f"it has no {error}" if isinstance(error, KeyError) else error
        raise Diagnostic(f"{name} is not a recording of a trace: {why}") from None


def _texts(*values: object) -> list[str]:
    if len(texts := [value for value in values if isinstance(value, str)]) < len(values):
        raise TypeError("something else stands where a string should")
    return texts


def _state(fields: Any) -> State:
    text, said, place = _texts(fields["text"], fields["said"], fields["place"])
    return State(text, None if fields["trouble"] is None else Trouble(fields["trouble"]), said, place)


def _change(fields: Any) -> Change:
    pass_name, pattern, op_name = _texts(fields["pass_name"], fields["pattern"], fields["op_name"])
    return Change(Kind(fields["kind"]), pass_name, pattern, op_name, _state(fields["after"]))
