"""What a run used and cost, for people and for programs."""

from typing import Any

from ..runs.spending import Spending


def usage(spending: Spending) -> str | None:
    if not spending.input_tokens + spending.output_tokens:
        return None
    return f"{spending.input_tokens:,} tokens in, {spending.output_tokens:,} out, {cost(spending)}."


def usage_fields(spending: Spending) -> dict[str, Any]:
    return {
        "run_input_tokens": spending.input_tokens,
        "run_output_tokens": spending.output_tokens,
        "run_cost": spending.cost,
    }


def cost(spending: Spending) -> str:
    if spending.cost is not None:
        return dollars(spending.cost)
    return f"at least {dollars(spending.spent)}" if spending.spent else "cost unknown"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"
