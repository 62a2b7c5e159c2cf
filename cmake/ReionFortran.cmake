# Defines reion::fortran. Module files belong to one compiler, so each project compiles its own.
function(reion_fortran_module source)
  add_library(reion_fortran STATIC ${source})
  add_library(reion::fortran ALIAS reion_fortran)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/reion_modules)
  set_target_properties(reion_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(reion_fortran PUBLIC ${modules})
  target_link_libraries(reion_fortran PUBLIC reion::c)
endfunction()
