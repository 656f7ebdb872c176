"""The source paper's published figures. Nothing here was measured by syllobench."""

TITLE = "The paper's figures (arXiv 2606.26454), not measured by syllobench"
COLUMNS = ("model", "surface", "simple", "diagram")
FIGURES = (
    ("GPT-5", "words", None, 0.934),
    ("GPT-5", "random", 1.0, 0.902),
    ("GPT-5-nano", "double-words", None, 0.894),
)
NOTE = (
    "Over its eight runs the paper reports 97.7% to 100% right decisions. Its prompt differs from ours and "
    "asks for no trace, so our nearest score is diagram accuracy."
)
ROWS = [
    {"run": TITLE, "model": model, "surface": surface, "simple_accuracy": simple, "diagram_accuracy": diagram}
    for model, surface, simple, diagram in FIGURES
]
