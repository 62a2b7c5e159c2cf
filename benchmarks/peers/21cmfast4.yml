# PyPI has source only. Its own build script compiles with -Ofast and OpenMP.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - gxx=14
  - make=4
  - fftw=3.3
  - gsl=2.8
  - pip
  - pip:
      - 21cmfast==4.3.2
