channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - emcee=3.1.6
  - numpy=2.5
