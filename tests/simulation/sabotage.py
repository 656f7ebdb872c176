"""One way to break each promise on purpose, to show that the simulation would notice.

This is the only file here that knows the product's insides.
"""

from dataclasses import replace
from unittest.mock import patch

from syllobench.regression import check
from syllobench.study import placement
from syllobench.subjects import blame
from syllobench.subjects.endpoint import cost, retries, wire

from .play import play
from .scenario import scenario_of


def ask_again_after_a_cut():
    outcome = wire.Wire.outcome

    def cut_is_a_fault(*arguments):
        reply, fault = outcome(*arguments)
        if reply.finish == "length":
            fault = blame.RequestFault(blame.BROKEN_REPLY, "The reply was cut.")
            fault.mark(reply)
        return reply, fault

    return patch.object(wire.Wire, "outcome", cut_is_a_fault)


def resume_an_earlier_check():
    return patch.object(check, "has_open_batch", lambda folder: True)


def record_any_baseline_unasked():
    baselines_for = check.baselines_for

    def accepting(jobs, home):
        return baselines_for([job._replace(options=replace(job.options, accept=True)) for job in jobs], home)

    return patch.object(check, "baselines_for", accepting)


def set_aside_the_mean_under_a_cap():
    return patch.object(cost.Prices, "at_most", lambda prices, request: None)


def let_the_body_replace_an_option():
    return patch.object(wire, "_merged", lambda ours, theirs: ours | theirs)


def wait_out_an_outage():
    return patch.object(retries, "_wait", lambda state: 150)


def forget_stored_runs():
    return patch.object(placement, "runs_in", lambda folder: [])


SABOTAGE = {
    1: ask_again_after_a_cut,
    2: resume_an_earlier_check,
    3: record_any_baseline_unasked,
    4: set_aside_the_mean_under_a_cap,
    5: let_the_body_replace_an_option,
    6: wait_out_an_outage,
    7: forget_stored_runs,
}


def first_to_notice(promise, seeds):
    """The first seed that holds as the product is and breaks this promise under its sabotage, and the breach."""
    for seed in seeds:
        with SABOTAGE[promise]():
            breaches = [one for one in play(scenario_of(seed)).breaches if one.promise == promise]
        if breaches and not play(scenario_of(seed)).breaches:
            return seed, breaches[0]
    return None
