# A project of its own. Configure it with -DCMAKE_PREFIX_PATH=<reion's prefix>.
cmake_minimum_required(VERSION 3.25)
project(hosts LANGUAGES C Fortran)

find_package(reion 0.1 REQUIRED COMPONENTS c fortran)

add_executable(fortran_host fortran_host.f90)
target_link_libraries(fortran_host PRIVATE reion::fortran)

find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  add_executable(mpi_host mpi_host.c)
  target_link_libraries(mpi_host PRIVATE reion::c MPI::MPI_C)
endif()
