reion_find_private_dependencies(hdf5)
set(HIGHFIVE_FIND_HDF5 OFF)
reion_find(HighFive 3)

reion_library(reion_hdf5 hdf5 *.cpp ../../datasets/*.cpp)
target_link_libraries(reion_hdf5
  PUBLIC reion::reion PRIVATE $<BUILD_INTERFACE:HighFive::Include> HDF5::HDF5 Threads::Threads)
# Above every level, so that HighFive prints nothing: not even that it narrows double to float.
target_compile_definitions(reion_hdf5 PRIVATE HIGHFIVE_LOG_LEVEL=100)
