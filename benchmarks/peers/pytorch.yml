channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.13.0=cpu_mkl* # With MKL and oneDNN.
  - gxx=14 # For torch.compile.
  - numpy=2.5
  - safetensors=0.8
