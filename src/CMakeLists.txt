reion_find(xtensor 0.27)
reion_find(nlohmann_json 3.11)
reion_find_private_dependencies(reion)
reion_find(xtensor-blas 0.23)
reion_find(Eigen3 NO_MODULE)
# Only Boost's headers are used, and packages of them alone carry no CMake configuration.
find_path(Boost_INCLUDE_DIR boost/math/quadrature/gauss.hpp)
reion_require(Boost_INCLUDE_DIR "Boost's headers")

reion_library(reion reion
  core/*.cpp cosmology/*.cpp density/*.cpp sources/*.cpp ionization/*.cpp
  ionization/*/*.cpp signal/*.cpp
  statistics/*.cpp telescope/*.cpp inference/*.cpp io/*.cpp pipeline/*.cpp)
target_link_libraries(reion
  PUBLIC xtensor nlohmann_json::nlohmann_json
  PRIVATE $<BUILD_INTERFACE:xtensor-blas> $<BUILD_INTERFACE:Eigen3::Eigen>
          LAPACK::LAPACK FFTW::Float FFTW::Double hwy::hwy OpenMP::OpenMP_CXX)
target_compile_features(reion PUBLIC cxx_std_20)
reion_holds_kernels(reion)
if(REION_INSTALL)
  # From version 18, Clang puts a template's concepts in its symbol, and GCC does not. With this,
  # either can link what the other has built.
  target_compile_options(reion PUBLIC
    $<$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,18>>:-fclang-abi-compat=17>)
endif()
# An environment keeps the C++ runtime that its libraries need beside them, and that may be newer
# than the compiler's own.
cmake_path(GET FFTW_Float_LIBRARY PARENT_PATH environment)
target_link_options(reion PUBLIC -L${environment} LINKER:-rpath,${environment}
  $<$<PLATFORM_ID:Linux>:LINKER:-rpath-link,${environment}>)
target_include_directories(reion SYSTEM PRIVATE ${Boost_INCLUDE_DIR})
target_compile_definitions(reion PRIVATE REION_VERSION="${PROJECT_VERSION}")
# The two flags let loops with square roots and selections vectorise; neither changes a result.
target_compile_options(reion PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno -fno-trapping-math>)
# `omp simd` is a wish, and which loops Clang grants it for changes with its version and options.
target_compile_options(reion PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-Wno-pass-failed>)
# Kernels are built for AVX-512, AVX2 and the baseline (SSE2 or NEON), and chosen at run time.
set(unused "HWY_SSSE3|HWY_SSE4|(HWY_AVX3-1)|HWY_ALL_SVE|HWY_NEON_BF16")
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22
   AND hwy_VERSION VERSION_LESS 1.4)
  # That Highway asks for a processor feature, evex512, which this Clang has dropped.
  string(APPEND unused "|HWY_AVX3")
endif()
target_compile_definitions(reion PRIVATE "HWY_DISABLED_TARGETS=(${unused})")

target_compile_definitions(reion PUBLIC $<BUILD_INTERFACE:REION_WITH_CUDA=$<BOOL:${REION_CUDA}>>)
if(REION_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS */*.cu)
  target_sources(reion PRIVATE ${kernels})
  target_compile_features(reion PRIVATE cuda_std_20)
  # Kernels call the library's constexpr functions, so the physics needs no CUDA annotations.
  target_compile_options(reion PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  target_link_libraries(reion PRIVATE CUDA::cufft CUDA::cudart_static)
endif()

if(REION_HDF5)
  add_subdirectory(io/hdf5)
endif()
if(REION_NN)
  add_subdirectory(nn)
endif()
if(REION_HDF5 AND REION_NN)
  add_subdirectory(learning)
endif()
if(REION_C)
  add_subdirectory(c)
endif()
if(REION_PYTHON)
  add_subdirectory(python)
endif()
