reion_find(Catch2 3)

# One program per library. Cases tagged [slow] are left out of the sanitizer run.
function(reion_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  reion_program(${target} SOURCES ${arg_SOURCES} LIBRARIES ${arg_LIBRARIES} Catch2::Catch2WithMain)
  target_include_directories(${target} PRIVATE
    ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/examples)
  target_compile_definitions(${target} PRIVATE REION_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  # Tests spend their time in the library, so a light optimisation builds sooner and loses little.
  target_compile_options(${target} PRIVATE -O1)
  add_test(NAME ${target} COMMAND ${target} $<$<BOOL:${REION_SANITIZE}>:~[slow]>)
  # Small boxes on more threads than there are free cores would otherwise spin.
  set_tests_properties(${target} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

reion_test(test_reion
  SOURCES core/*.cpp cosmology/*.cpp density/*.cpp sources/*.cpp ionization/*.cpp signal/*.cpp
          statistics/*.cpp telescope/*.cpp inference/*.cpp io/*.cpp pipeline/*.cpp gpu/*.cpp
          hardening/*.cpp support/*.cpp
  LIBRARIES reion::reion hwy::hwy FFTW::Float OpenMP::OpenMP_CXX)

if(REION_CUDA)
  reion_program(own_gpu_arrays SOURCES ${PROJECT_SOURCE_DIR}/examples/own_gpu_arrays.cpp
    LIBRARIES reion::reion CUDA::cudart_static)
  add_test(NAME example_own_gpu_arrays COMMAND own_gpu_arrays)
  add_test(NAME test_on_gpu COMMAND test_reion [device]$<$<BOOL:${REION_SANITIZE}>:~[slow]>)
  # Both exit with 4 when there is no GPU.
  set_tests_properties(example_own_gpu_arrays test_on_gpu PROPERTIES SKIP_RETURN_CODE 4
    ENVIRONMENT REION_TEST_DEVICE=cuda)
  # The driver maps memory where AddressSanitizer would keep a guard.
  set_property(TEST example_own_gpu_arrays test_on_gpu test_reion
    APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=protect_shadow_gap=0)
endif()

if(REION_HDF5)
  reion_test(test_hdf5 SOURCES io/hdf5/*.cpp datasets/*.cpp LIBRARIES reion::hdf5 HighFive::Include HDF5::HDF5)
endif()

if(TARGET reion_picture)
  reion_test(test_picture SOURCES io/picture/*.cpp LIBRARIES reion_picture reion_png)
endif()

if(REION_NN)
  reion_test(test_nn SOURCES nn/*.cpp LIBRARIES reion::nn OpenMP::OpenMP_CXX)
endif()

if(TARGET reion_learning)
  reion_test(test_learning SOURCES learning/*.cpp LIBRARIES reion::learning)
endif()

if(REION_C)
  reion_test(test_c SOURCES c/*.cpp LIBRARIES reion::c reion::reion $<TARGET_NAME_IF_EXISTS:reion_nn>)
endif()

if(TARGET reion_study AND TARGET reion_command AND REION_PYTHON)
  add_test(NAME pytest COMMAND Python::Interpreter -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(pytest PROPERTIES ENVIRONMENT
    "REION_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python;OMP_WAIT_POLICY=passive")
endif()
