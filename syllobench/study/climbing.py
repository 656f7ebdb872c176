"""Plans horizon runs: ordinary runs whose items grow, a wave at a time, as the answers come."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from ..horizon.staircase import next_sizes
from ..items.generate import Cell, Maker
from ..items.item import Item
from ..items.spec import ItemSpec
from ..options import as_flags
from ..runs.manifest import digest_of
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.function import Function
from ..subjects.protocol import Question
from ..tasks import task_named
from .design import Study
from .estimate import Forecast, forecast_of
from .horizon_options import HorizonOptions, as_run, as_runs
from .plan import Plan, draft_plans, make_plans, plan_for_function
from .runner import Ending, Watch, run_plans
from .settings import Settings, Target


class Waves:
    """Makes the items of any sizes. Family k of a size is the one that a run of that size would ask."""

    def __init__(self, settings: Settings) -> None:
        self._spec = as_run(settings).get(ItemSpec)
        ladder = task_named(self._spec.task).ladder
        assert ladder
        self.ladder, self._maker = ladder, Maker(self._spec)

    def of(self, sizes: Sequence[int]) -> list[Item]:
        return self._maker.items_for(self._cells(sizes, Counter()))

    def after(self, card: Scorecard) -> list[Item]:
        """They depend on the stored answers alone, so a resumed run asks what an unbroken one would have."""
        climb = card.climb
        assert climb
        cells = self._cells(climb.next_sizes(), Counter(rung.size for rung in climb.rungs))
        return self._maker.items_for(cells, card.manifest.opening)

    def _cells(self, sizes: Sequence[int], used: Counter[int]) -> list[Cell]:
        cells = []
        for size in sizes:
            family = self.ladder.family(self._maker.recipe, size, used[size])
            cells += [Cell(0, self._spec.surfaces[0], None, problem) for problem in family]
            used[size] += 1
        return cells


async def climb_whole(study: Study, watch: Watch = nullcontext) -> list[Ending]:
    ordinary = zip(make_plans(as_runs(study)), study.arms, strict=True)
    plans = [_climbing(plan, arm.settings) for plan, arm in ordinary]
    out, budget = study.shared.get(Target).out, study.shared.get(EndpointOptions).budget
    return await run_plans(plans, out=out, budget=budget, watch=watch)


def forecast_horizons(study: Study) -> list[dict[str, Forecast]]:
    """For each arm, by a size in words, the whole limit asked at that size. The smallest is asked first."""
    forecasts = []
    for draft, arm in zip(draft_plans(as_runs(study)), study.arms, strict=True):
        plan, waves, scale = (
            _climbing(draft, arm.settings),
            Waves(arm.settings),
            draft.manifest.task.scale,
        )
        assert scale
        sizes, limit = waves.ladder.sizes, arm.settings.get(HorizonOptions).limit
        at_size = {}
        for size in sorted({max(sizes[0], sizes[-1] // part) for part in (sizes[-1], 8, 4, 2, 1)}):
            whole = plan._replace(items=waves.of([size])[:1] * limit)
            at_size[f"{size} {scale.label}"] = forecast_of(
                whole, arm.settings.get(EndpointOptions), answers=False
            )
        forecasts.append(at_size)
    return forecasts


def horizon_plan_for_function(function: Function, name: str, settings: Settings) -> Plan:
    return _climbing(plan_for_function(function, name, as_run(settings)), settings)


def _climbing(plan: Plan, settings: Settings) -> Plan:
    options, waves = settings.get(HorizonOptions), Waves(settings)
    items = waves.of(next_sizes([], 0, waves.ladder.sizes))
    manifest = replace(
        plan.manifest,
        opening=items[0].briefing.opening,
        items=len(items),
        digest=digest_of(items),
        grows_to=options.limit,
    )
    whom = ["--model", manifest.model, *(["--base-url", manifest.base_url] if manifest.base_url else [])]
    words = ["syllobench horizon", shlex.join(whom), *as_flags(options), *as_flags(manifest.sampling)]
    command = plan.command and " ".join(words)
    return plan._replace(
        manifest=manifest, items=items, command=command, schedule=_in_order, grow=waves.after
    )


def _in_order(_: Scorecard, due: Sequence[Question]) -> Sequence[Question]:
    """A family's items go together, since half a family counts for nothing if the budget ends."""
    return due
