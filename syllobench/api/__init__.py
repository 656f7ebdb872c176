"""The Python API. Settings are keywords named as the command line's options are: `surface="random"`."""
