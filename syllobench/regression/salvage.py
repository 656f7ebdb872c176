from .check import deliver_failure

__all__ = ["deliver_failure"]
