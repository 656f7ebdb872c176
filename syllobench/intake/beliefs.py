"""What a dataset's own tags say about belief."""

from collections.abc import Mapping

from .table import column_key

_FLAG = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BELIEVED = {"believable": True, "plausible": True, "unbelievable": False, "implausible": False}
_AGREES = {"congruent": True, "consistent": True, "incongruent": False, "inconsistent": False}
_OF_THE_CONCLUSION = {"belief", "believable", "believability", "plausible", "plausibility"}
_OF_AGREEMENT = {"congruent", "congruence", "congruency"}
_BELIEF_TAGS = {"content", "contenttype", "belieftype", *_OF_THE_CONCLUSION, *_OF_AGREEMENT}


def belief_tag(tags: Mapping[str, object]) -> str | None:
    return next((name for name in tags if column_key(name) in _BELIEF_TAGS), None)


def belief_helps(tags: Mapping[str, object], upheld: bool | None) -> bool | None:
    """Whether belief points to the right answer. `upheld` is whether logic upholds the conclusion."""
    for name, tag in tags.items():
        if (key := column_key(name)) not in _BELIEF_TAGS:
            continue
        value = str(tag).lower()
        if (agrees := _AGREES.get(value, _FLAG.get(value) if key in _OF_AGREEMENT else None)) is not None:
            return agrees
        believed = _BELIEVED.get(value, _FLAG.get(value) if key in _OF_THE_CONCLUSION else None)
        if believed is not None and upheld is not None:
            return believed == upheld
    return None
