from ..report import Report


def render(report: Report) -> str:
    raise NotImplementedError
