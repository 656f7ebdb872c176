"""Removes a model's thinking, for servers that leave it in the reply."""

import re

from .objects import STRING_VALUE

_THINK = r"(?:\w{1,12}[:_])?(?:think|thinking|thoughts?|reasoning)"  # With any prefix, as in <seed:think>.
_MARKERS = [  # What opens a block, and what closes it.
    (rf"<{_THINK}>", rf"</{_THINK}>"),  # DeepSeek, Qwen, Seed and most others
    (r"\[think\]", r"\[/think\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma 4
    ("<unused94>", "<unused95>"),  # MedGemma
    (r"<\|channel\|>analysis\b", r"<\|channel\|>final\b"),  # gpt-oss
    (r"\Aanalysis(?=[a-z{])|assistantanalysis", "assistantfinal"),  # gpt-oss without its special tokens
    (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),  # Cohere
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|think\|>", r"<\|content\|>|<\|/think\|>"),  # Solar
]
# Models also write these as headings, which nothing closes, so each opens a block only if its partner is there.
_HEADINGS = {
    **{f"[{word}]": f"[/{word}]" for word in ("reasoning", "thinking", "thought", "analysis")},
    **{f"<{word}>": f"</{word}>" for word in ("scratchpad", "reflection", "analysis")},
    "here are my reasoning steps:": "[begin final response]",  # Apriel
}
_OPENS = "|".join([*(opens for opens, _ in _MARKERS), *map(re.escape, _HEADINGS)])
_CLOSES = "|".join([*(closes for _, closes in _MARKERS), *map(re.escape, _HEADINGS.values())])
_MARKER = re.compile(
    r'(?=["<\[◁ah])'  # How every marker starts, which lets the search pass quickly over prose.
    rf"(?:{STRING_VALUE}|(?P<marker>{_OPENS}|(?P<closes>{_CLOSES})))"
)


def without_thinking(text: str) -> tuple[str, bool]:
    """The text outside thinking blocks, and whether the last was never closed."""
    mere_headings = {opens for opens, closes in _HEADINGS.items() if closes not in text}
    kept: list[str] = []
    position, thinking = 0, False
    for found in _MARKER.finditer(text):
        if not found["marker"] or found["marker"] in mere_headings:
            continue
        if found["closes"] and not thinking:
            kept.clear()  # The chat template opened the block, so all before this was thinking.
        elif not thinking:
            kept.append(text[position : found.start()])
        position, thinking = found.end(), not found["closes"]
    return "\n".join(kept if thinking else [*kept, text[position:]]), thinking
