reion_find(CLI11 2.3)
reion_find(fmt 9)
reion_find(indicators 2.3)
add_subdirectory(picture)
add_subdirectory(cli)
if(NOT REION_PROGRAMS)
  return()
endif()

# One-screen programs, built as a user's would be. The tests run each.
function(reion_example name library)
  reion_program(${name} SOURCES ${name}.cpp LIBRARIES ${library})
  target_compile_options(${name} PRIVATE -O2)
  add_test(NAME example_${name} COMMAND ${name})
endfunction()

file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(TRANSFORM examples REPLACE "\\.cpp$" "")
# These need more than reion::reion. They are added below, or with the tests of the GPU.
list(REMOVE_ITEM examples make_data_set own_gpu_arrays own_layer train_cnn train_mlp)
foreach(name ${examples})
  reion_example(${name} reion::reion)
endforeach()

if(REION_HDF5)
  reion_example(make_data_set reion::hdf5)
endif()

if(REION_NN)
  reion_example(train_mlp reion::nn)
  reion_example(train_cnn reion::nn)
  reion_example(own_layer reion::nn)
endif()

if(TARGET reion_learning)
  reion_program(reion_demo SOURCES demo/*.cpp LIBRARIES reion_terminal)
  add_subdirectory(studies)
endif()
