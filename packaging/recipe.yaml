# rattler-build build --recipe packaging/recipe.yaml --channel conda-forge
package:
  name: reion
  version: 0.1.0

source:
  path: ..

build:
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DCMAKE_INSTALL_LIBDIR=lib -DPython_EXECUTABLE=$PYTHON -DREION_PYTHON=ON
      -DREION_PROGRAMS=OFF -DREION_TESTS=OFF
    - cmake --build build --target install --parallel $CPU_COUNT

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    - cmake
    - ninja
  host:
    - python 3.12.*
    - nanobind 2.*
    - xtensor 0.27.*
    - xtensor-blas 0.23.*
    - libblas * *netlib
    - eigen 5.*
    - fftw 3.3.*
    - nlohmann_json 3.12.*
    - libboost-headers
    - libhwy 1.3.*
    - hdf5 2.1.*
    - highfive 3.*
    - onednn 3.12.* omp*
    - cli11 2.*
    - fmt 12.*
    - indicators 2.3.*
    - libpng 1.6.*
  run:
    - python
    - numpy >=1.26
    - matplotlib-base
    - libblas
    - liblapack
    - libgomp
    - onednn 3.12.* omp*
    # The C++ headers include these.
    - xtensor 0.27.*
    - nlohmann_json 3.12.*

tests:
  - script:
      - python check_installed.py
    files:
      recipe:
        - check_installed.py

about:
  summary: "21-cm reionization: simulate, measure, learn"
  license: MIT
  license_file: LICENSE
