reion_library(reion_learning learning *.cpp)
target_link_libraries(reion_learning PUBLIC reion::hdf5 reion::nn)
