"""Time emcee with its default moves, in seconds per 1000 effective samples of chain_case.json."""

import sys

import emcee
import numpy as np

from chain_case import CASE, Posterior, autocorrelation_time, start
from protocol import Timing, answer, best_seconds, parse_request

# The steps are timed in this many parts, and all count as being as quick as the quickest.
PARTS = 5


def main(*, vectorised: bool) -> None:
    request = parse_request()
    posterior = Posterior()
    if not np.allclose(posterior.bands(np.array(CASE["truth"])), CASE["bands"], rtol=1e-3):
        sys.exit("the network does not give the bands of chain_case.json")
    size = CASE["walkers"], len(CASE["truth"])
    batched = emcee.EnsembleSampler(*size, posterior.of_many, vectorize=True)
    first = emcee.State(start(), random_state=np.random.RandomState(CASE["seed"]).get_state())
    state = batched.run_mcmc(first, CASE["burn_in"], store=False)
    sampler = batched if vectorised else emcee.EnsembleSampler(*size, posterior.of_one)

    def advance() -> None:
        nonlocal state
        state = sampler.run_mcmc(state, CASE["steps"] // PARTS)

    seconds = PARTS * best_seconds("part of the chain", advance, repeats=PARTS)
    chain = sampler.get_chain()
    longest = max(autocorrelation_time(chain[:, :, i]) for i in range(chain.shape[2]))
    print(f"  autocorrelation time: {longest:.1f} steps", file=sys.stderr)
    answer(request, {"chain": Timing(1000 * seconds * longest / chain[:, :, 0].size)})


if __name__ == "__main__":
    main(vectorised=False)
