# Finds what reion needs, both for its own build and from its installed package.

# Stops with one line unless `variable` is true. The leading space keeps CMake from wrapping it.
function(reion_require variable name)
  if(NOT ${variable})
    message(FATAL_ERROR " reion needs ${name}, which was not found: install it, or add its prefix to CMAKE_PREFIX_PATH")
  endif()
endfunction()

# Takes the arguments of find_package.
macro(reion_find package)
  find_package(${package} ${ARGN} QUIET GLOBAL)
  string(REGEX MATCH "^[0-9.]+" reion_least_version "${ARGN}-")
  string(STRIP "${package} ${reion_least_version}" reion_needed)
  reion_require(${package}_FOUND "${reion_needed}")
endmacro()

# The libraries that a component links, but that its headers do not mention.
macro(reion_find_private_dependencies component)
  if("${component}" STREQUAL "reion")
    if(NOT DEFINED BLA_VENDOR)
      # Whichever library the system or environment provides as libblas.
      set(BLA_VENDOR Generic)
    endif()
    reion_find(FFTW)
    reion_find(hwy 1.2)
    reion_find(LAPACK)
    reion_find(OpenMP COMPONENTS CXX)
    if(REION_CUDA)
      reion_find(CUDAToolkit 12)
    endif()
  elseif("${component}" STREQUAL "hdf5")
    enable_language(C)
    reion_find(Threads)
    reion_find(HDF5 1.12 COMPONENTS C)
  elseif("${component}" STREQUAL "nn")
    reion_find(dnnl 3)
  endif()
endmacro()
