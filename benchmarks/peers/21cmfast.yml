channels:
  - conda-forge
  - nodefaults
dependencies:
  - 21cmfast=3.3.1
  - python=3.11
  - astropy-base=7.2
  - matplotlib-base=3.8 # 21cmFAST 3.3.1 does not import with 3.9,
  - numpy=1.26 # nor run with NumPy 2.
  - scipy=1.17
