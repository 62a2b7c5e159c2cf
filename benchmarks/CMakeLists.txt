find_package(FFTW REQUIRED)

reion_program(reion_bench SOURCES main.cpp *_cases.cpp LIBRARIES reion::reion FFTW::Float)
reion_program(reion_bench_gpu SOURCES gpu.cpp LIBRARIES reion::reion)
