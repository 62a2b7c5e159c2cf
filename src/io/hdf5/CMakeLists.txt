find_package(Threads REQUIRED)
find_package(HDF5 1.12 REQUIRED COMPONENTS C GLOBAL)
set(HIGHFIVE_FIND_HDF5 OFF)
find_package(HighFive 3 REQUIRED GLOBAL)

reion_library(reion_hdf5 hdf5 *.cpp ../../datasets/*.cpp)
target_link_libraries(reion_hdf5 PUBLIC reion::reion PRIVATE HighFive::Include HDF5::HDF5 Threads::Threads)
# Above every level, so that HighFive prints nothing: not even that it narrows double to float.
target_compile_definitions(reion_hdf5 PRIVATE HIGHFIVE_LOG_LEVEL=100)
