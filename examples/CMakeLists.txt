find_package(CLI11 2.3 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(indicators 2.3 REQUIRED)
add_subdirectory(picture)

# One-screen programs, built as a user's would be. The tests run each.
function(reion_example name library)
  reion_program(${name} SOURCES ${name}.cpp LIBRARIES ${library})
  target_compile_options(${name} PRIVATE -O2)
  add_test(NAME example_${name} COMMAND ${name})
endfunction()

file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(TRANSFORM examples REPLACE "\\.cpp$" "")
# These need more than reion::reion, and are added below.
list(REMOVE_ITEM examples make_data_set own_gpu_arrays own_layer train_cnn train_mlp)
foreach(name ${examples})
  reion_example(${name} reion::reion)
endforeach()

if(REION_CUDA)
  reion_example(own_gpu_arrays "reion::reion;CUDA::cudart_static")
  set_tests_properties(example_own_gpu_arrays PROPERTIES SKIP_RETURN_CODE 4)
endif()

add_library(reion_terminal STATIC)
reion_sources(reion_terminal cli/progress_bar.cpp)
target_link_libraries(reion_terminal PUBLIC reion_picture fmt::fmt PRIVATE indicators::indicators)

if(TARGET reion_learning)
  add_library(reion_estimates STATIC)
  reion_sources(reion_estimates cli/estimate_report.cpp)
  target_link_libraries(reion_estimates PUBLIC reion_terminal reion::learning)
  # Programs look for the shipped models beside their own folder.
  file(GLOB_RECURSE models CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/models/*)
  foreach(file ${models})
    configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/share/reion/${file} COPYONLY)
  endforeach()

  reion_program(reion_command
    SOURCES cli/main.cpp cli/options.cpp cli/*puts.cpp cli/report.cpp cli/*_command*.cpp
    LIBRARIES reion_estimates CLI11::CLI11)
  set_target_properties(reion_command PROPERTIES OUTPUT_NAME reion)
  # The command only parses and prints, so a light optimisation builds sooner and loses nothing.
  target_compile_options(reion_command PRIVATE -O1)
  reion_program(reion_demo SOURCES demo/*.cpp LIBRARIES reion_estimates)
  add_subdirectory(studies)
endif()

if(REION_HDF5)
  reion_example(make_data_set reion::hdf5)
endif()

if(REION_NN)
  reion_example(train_mlp reion::nn)
  reion_example(train_cnn reion::nn)
  reion_example(own_layer reion::nn)
endif()
