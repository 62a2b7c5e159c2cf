reion_program(reion_bench SOURCES *.cpp LIBRARIES reion::reion)
