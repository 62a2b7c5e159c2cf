name: reion
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=14
  - gfortran=14
  - cmake=4.4
  - pkg-config=0.29
  - ninja=1.13
  # reion::reion
  - xtensor=0.27
  - xtensor-blas=0.23
  - libblas=*=*netlib # Our matrices are small, and this build starts no threads.
  - eigen=5
  - fftw=3.3
  - nlohmann_json=3.12
  - libboost-headers=1.90
  - libhwy=1.3
  # reion::hdf5 and reion::nn
  - hdf5=2.1
  - highfive=3.3
  - onednn=3.12=omp*
  # The command and the demo
  - cli11=2.6
  - fmt=12
  - indicators=2.3
  - libpng=1.6
  # The Python package
  - python=3.12
  - pip
  - nanobind=2.12
  - numpy=2
  - matplotlib-base=3
  # Tests, benchmarks and checks
  - catch2=3.13
  - mpich=5
  - h5py=3
  - astropy-base=8
  - pytest=8
  - clang-22 # Its headers, for clang-tidy.
  - clang-format=22
  - clang-tools=22
  - doxygen=1.18
  - ruff=0.15
  - mypy=1.19
