"""The paper's experiments with Euler Net. They need the `euler` extra.

Data flows one way: scenes → labels → network → training → probes → tables and plots.
"""

from importlib.util import find_spec

from ...errors import UsageError

# Checked here so that every way in, from the command line or from Python, gives the same advice.
if _missing := [name for name in ("torch", "safetensors", "matplotlib") if find_spec(name) is None]:
    raise UsageError(
        f"Euler Net needs {', '.join(_missing)}. "
        'Install the extra with `pip install ".[euler]"` in a clone of syllobench.'
    )
