"""The default concurrency beside the best fixed one, on a virtual clock. See README.md."""

import argparse
from math import inf
from statistics import fmean

from queues import Limit, Server, simulate

FIXED = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024)


def hosted(*limit, **options):
    return Server(sigma=0.8, limit=Limit(*limit, **options))


SERVERS = {
    "hosted": Server(sigma=0.8),
    "hosted, 500,000 tokens a minute": hosted(500_000),
    "hosted, 500,000 tokens a minute, no headers": hosted(500_000, headers=False),
    "hosted, 30,000 tokens a minute": hosted(30_000),
    "hosted, 30,000 tokens a minute, no headers": hosted(30_000, headers=False),
    "batching, linear": Server(5, 0.3, slots=256, batch=32),
    "batching, square root": Server(5, 0.3, slots=256, batch=1, power=0.5),
    "one slot, 504 after six replies' time": Server(10, slots=1, proxy=60, carries_on=True),
    "the same, uneven replies": Server(10, 0.5, slots=1, proxy=68, carries_on=True),
}
OTHERS = {
    "constant 1 s": Server(1),
    "hosted, fast": Server(2, 0.4),
    "hosted, nearly even": Server(5, 0.1),
    "hosted, very uneven": Server(10, 1.2),
    "hosted, 10% random 503": Server(sigma=0.8, noise=0.1),
    "hosted, 30% random 503": Server(sigma=0.8, noise=0.3),
    "hosted, 504 after 60 s": Server(sigma=0.8, proxy=60),
    "hosted, later items 10 times as long": Server(20, 0.5, quick=(512, 10)),
    "hosted, first 16 items cached": Server(sigma=0.8, quick=(16, 200)),
    "hosted, first 16 items 5 times as quick": Server(sigma=0.8, quick=(16, 5)),
    "hosted, down for the first 10 s": Server(sigma=0.8, down=(0, 10)),
    "hosted, down for 30 s midway": Server(sigma=0.8, down=(60, 90)),
    "hosted, 429 past 20 at once": Server(sigma=0.8, slots=20, queues=False),
    "hosted, 429 past 2 at once": Server(5, 0.5, slots=2, queues=False),
    **{
        f"{size:,} {unit}, {name}{'' if headers else ', no headers'}": Server(
            seconds, 0.6, limit=Limit(size, unit, headers, **options)
        )
        for size, unit, seconds in ((100_000, "tokens", 20), (60, "requests", 3), (300, "requests", 1))
        for name, options in (
            ("steady", {}),
            ("by the minute", {"steady": False}),
            ("refusals count", {"counts_refusals": True}),
        )
        for headers in (True, False)
    },
    **{
        f"batching, linear over {batch}, sigma {sigma}": Server(5, sigma, slots=256, batch=batch)
        for batch in (1, 8, 100)
        for sigma in (0, 0.8)
    },
    **{
        f"batching, square root, {slots} slots, sigma {sigma}": Server(5, sigma, slots, batch=1, power=0.5)
        for slots in (64, 256, inf)
        for sigma in (0, 0.8)
    },
    **{
        f"{slots} slots, sigma {sigma}, {name}": Server(sigma=sigma, slots=slots, carries_on=True, **options)
        for slots in (1, 2, 4, 8, 32)
        for sigma in (0, 0.3, 0.7)
        for name, options in (("proxy", {"seconds": 10, "proxy": 60}), ("60 s replies", {"seconds": 60}))
    },
    "1 slot, requests arrive out of order": Server(0.2, 0.2, slots=1, proxy=1.2, carries_on=True, jitter=0.3),
    "1 slot, 30 s to load": Server(3, 0.3, slots=1, load=30, proxy=60, carries_on=True),
    "1 slot, 504 after three replies' time": Server(10, 0.1, slots=1, proxy=30, carries_on=True),
    "4 slots that share a processor, proxy": Server(10, 0.3, slots=4, batch=2, proxy=100),
}


def best_fixed(server, seeds):
    """The least mean time, and the concurrency that gives it."""
    best = (inf, 0)
    # From the top, since the slow end is quick to rule out once a good time is known.
    for fixed in reversed([fixed for fixed in FIXED if fixed <= 4 * server.slots]):
        times = (simulate(server, fixed, seed, give_up=min(1e6, 2 * best[0])).seconds for seed in seeds)
        best = min(best, (round(fmean(times), 1), fixed))
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--others", action="store_true", help="vary the servers' parameters instead")
    options = parser.parse_args()
    seeds = range(options.seeds)
    print("| server | best fixed | its seconds | default's seconds | ratio | timed out | refused |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, server in (OTHERS if options.others else SERVERS).items():
        best, fixed = best_fixed(server, seeds)
        runs = [simulate(server, None, seed) for seed in seeds]
        seconds = fmean(run.seconds for run in runs)
        print(
            f"| {name} | {fixed:,} | {best:,.0f} | {seconds:,.0f} | {seconds / best:.2f} "
            f"| {fmean(run.timed_out for run in runs):.1%} | {fmean(run.refused for run in runs):.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
