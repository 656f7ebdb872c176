"""A long, deep trace whose one fault comes late."""

import json

SORITES = ("--task", "sorites", "--terms", 6, "--pairs", 1)
ON_SCREEN = """(element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}"""


def late_fault(_):
    supposed = {"term": "T1", "member": True, "by": "suppose"}
    unsound = {"term": "T6", "member": True, "by": 2}
    return json.dumps({"trace": [*[supposed] * 4900, *[unsound] * 100], "decision": "unsatisfiable"})
