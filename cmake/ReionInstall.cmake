# Installs the libraries, their CMake package and pkg-config files, the command and its models.
# Everything finds the rest by relative paths, so the prefix can be moved. The install components
# are `runtime`, `development`, `python`, and `wheel` for pip alone.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/reion)
file(RELATIVE_PATH config_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/reion ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})

function(reion_install target folder component)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
  file(RELATIVE_PATH to_libraries ${full} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN}
    RUNTIME DESTINATION ${folder} COMPONENT ${component}
    LIBRARY DESTINATION ${folder} COMPONENT ${component} NAMELINK_COMPONENT development
    ARCHIVE DESTINATION ${folder} COMPONENT development)
  add_dependencies(reion_installable ${target})
endfunction()
add_custom_target(reion_installable)

set(pc_requires_reion "xtensor nlohmann_json")
set(pc_flags_reion -std=c++20)
set(pc_requires_reion_hdf5 reion)
set(pc_requires_reion_nn reion)
set(pc_requires_reion_learning "reion_hdf5 reion_nn")
get_property(libraries GLOBAL PROPERTY REION_LIBRARIES)
foreach(library IN LISTS libraries)
  get_target_property(component ${library} EXPORT_NAME)
  list(APPEND components ${component})
  reion_install(${library} ${CMAKE_INSTALL_LIBDIR} runtime EXPORT ${component}Targets)
  install(EXPORT ${component}Targets NAMESPACE reion:: DESTINATION ${config_folder} COMPONENT development)
  if(BUILD_SHARED_LIBS)
    set(requires ${pc_requires_${library}})
    set(flags ${pc_flags_${library}})
    configure_file(cmake/reion.pc.in package/${library}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/package/${library}.pc
      DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
  endif()
endforeach()

configure_file(cmake/reionConfig.cmake.in package/reionConfig.cmake @ONLY)
write_basic_package_version_file(package/reionConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/reionConfig.cmake ${PROJECT_BINARY_DIR}/package/reionConfigVersion.cmake
              cmake/ReionDependencies.cmake cmake/ReionFortran.cmake cmake/FindFFTW.cmake
  DESTINATION ${config_folder} COMPONENT development)
install(DIRECTORY include/reion TYPE INCLUDE COMPONENT development)

if(TARGET reion_command)
  reion_install(reion_command ${CMAKE_INSTALL_BINDIR} runtime)
  install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/reion COMPONENT runtime)
endif()

if(REION_PYTHON)
  set(REION_PYTHON_DIR ${CMAKE_INSTALL_LIBDIR}/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/reion
    CACHE STRING "The Python package's folder, within the prefix")
  reion_install(reion_python ${REION_PYTHON_DIR} python)
  install(DIRECTORY src/python/reion/ DESTINATION ${REION_PYTHON_DIR} COMPONENT python PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY models DESTINATION ${REION_PYTHON_DIR}/share/reion COMPONENT python)
  install(FILES src/python/reion_command.py DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
