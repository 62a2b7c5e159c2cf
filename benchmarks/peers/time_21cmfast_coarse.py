"""Time 21cmFAST 3.3.1 with no fine grid: faster, but with too much small-scale power."""

from time_21cmfast import main

if __name__ == "__main__":
    main(refinement=1)
