reion_program(reion_bench
  SOURCES main.cpp bubble_cases.cpp simulation_cases.cpp spectrum_cases.cpp telescope_cases.cpp
          transfer_cases.cpp
  LIBRARIES reion::reion FFTW::Float)
if(REION_HDF5)
  reion_sources(reion_bench dataset_cases.cpp)
  target_link_libraries(reion_bench PRIVATE reion::hdf5)
endif()
if(REION_NN)
  reion_sources(reion_bench networks.cpp chain_cases.cpp)
  target_link_libraries(reion_bench PRIVATE reion::nn)
  target_compile_definitions(reion_bench PRIVATE REION_BENCHMARKS="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
target_compile_definitions(reion_bench PRIVATE
  REION_WITH_NN=$<BOOL:${REION_NN}> REION_WITH_HDF5=$<BOOL:${REION_HDF5}>)

reion_program(reion_bench_gpu SOURCES gpu.cpp LIBRARIES reion::reion)

if(REION_C)
  reion_program(reion_bench_interfaces SOURCES interfaces.cpp LIBRARIES reion::reion reion::c)
  # As a user's program would be built.
  target_compile_options(reion_bench_interfaces PRIVATE -O2)
endif()
