# A project of its own that links reion. Configure it with -DCMAKE_PREFIX_PATH=<reion's prefix>, or
# with -DREION_SOURCE=<a checkout> to build reion along with it.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

if(REION_SOURCE)
  include(FetchContent)
  FetchContent_Declare(reion SOURCE_DIR ${REION_SOURCE})
  FetchContent_MakeAvailable(reion)
else()
  find_package(reion 0.1 REQUIRED)
endif()

add_executable(host host.cpp)
target_link_libraries(host PRIVATE reion::reion)
