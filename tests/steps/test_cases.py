"""The tables of tests/cases: one document a row, with the line of its claim and whether that is true.

All are model-written and model-labelled.
"""

import json
from pathlib import Path

import pytest

import derive

TABLES = sorted((Path(__file__).parents[1] / "cases").glob("*.jsonl"))
CASES = [
    pytest.param(table.stem, case, id=f"{table.stem}-{case['id']}")
    for table in TABLES
    for case in map(json.loads, table.read_text(encoding="utf-8").splitlines())
]
# These may be unchecked, but never passed if false, nor accused if true.
UNDECIDED = json.loads((Path(__file__).parents[1] / "cases" / "undecided.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("table", "case"), CASES)
def test_claim_gets_the_verdict_of_its_label(table, case):
    steps = derive.check(case["text"]).steps
    claim = [step for step in steps if step.line <= case["line"] <= step.end_line]
    seen = {step.verdict for step in claim} - {"given"}
    assert [step.source for step in steps if step.verdict == "wrong" and step not in claim] == []
    if case["truth"] is None:  # it is not claimed
        assert seen <= {"unchecked"}
    elif case["id"] in UNDECIDED and "unchecked" in seen:
        assert not (case["truth"] and "wrong" in seen)
    elif not case["truth"]:
        assert "wrong" in seen
    elif table == "peers":
        assert seen == {"proved"}
    else:
        assert seen and seen <= {"proved", "tested"}
