"""Time emcee with `vectorize=True`, so that the network takes half the walkers at once."""

from time_emcee import main

if __name__ == "__main__":
    main(vectorised=True)
