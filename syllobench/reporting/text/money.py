"""What a run used and cost, in words."""

from ...runs.spending import Spending


def usage(spending: Spending) -> str | None:
    if not (spending.input_tokens + spending.output_tokens or spending.reckoned):
        return None
    said = f"{spending.input_tokens:,} tokens in, {spending.output_tokens:,} out, {_known_cost(spending)}."
    if spending.estimated:
        said += (
            f" An estimated {dollars(spending.estimated)} more may have been billed, for tries that gave no "
            f"usage ({spending.estimated_tries:,}): about {dollars(spending.spent + spending.estimated)} in all."
        )
    return said


def cost(spending: Spending) -> str:
    return _known_cost(spending) + (f" + about {dollars(spending.estimated)}" if spending.estimated else "")


def _known_cost(spending: Spending) -> str:
    if spending.cost is not None:
        return dollars(spending.cost)
    return f"at least {dollars(spending.spent)}" if spending.spent else "cost unknown"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"
