if(NOT TARGET reion_learning)
  message(FATAL_ERROR " the Python package needs REION_HDF5 and REION_NN")
endif()

nanobind_add_module(reion_python NOMINSIZE NB_SUPPRESS_WARNINGS)
reion_sources(reion_python *.cpp)
target_include_directories(reion_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(reion_python PRIVATE reion::learning OpenMP::OpenMP_CXX)
# It only converts and calls, so a light optimisation builds sooner and loses nothing.
target_compile_options(reion_python PRIVATE -O1)

# The build's python/ folder holds a package that can be imported as it is.
set(package ${PROJECT_BINARY_DIR}/python/reion)
set_target_properties(reion_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/share/reion)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/reion reion/*.py*)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/reion/${file} ${package}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${package}/share/reion/models SYMBOLIC)
