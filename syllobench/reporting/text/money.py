"""What runs used and cost, in words."""

from ...runs.spending import Spending


def usage(*runs: Spending) -> str | None:
    read, written = sum(run.input_tokens for run in runs), sum(run.output_tokens for run in runs)
    if not (read or written or any(run.reckoned for run in runs)):
        return None
    tokens = f"{read:,} tokens in, {written:,} out" if read or written else "Tokens unknown"
    said = f"{tokens}, {cost(*runs)}."
    if more := sum(run.estimated for run in runs):
        tries, spent = sum(run.estimated_tries for run in runs), sum(run.spent for run in runs)
        said += (
            f" An estimated {dollars(more)} more may have been billed, for tries that gave no "
            f"usage ({tries:,}): about {dollars(spent + more)} in all."
        )
    return said


def cost(*runs: Spending) -> str:
    spent = sum(run.spent for run in runs)
    if all(run.cost is not None for run in runs):
        return dollars(spent)
    return f"at least {dollars(spent)}" if spent else "cost unknown"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"
