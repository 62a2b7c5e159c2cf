reion_program(reion_study SOURCES *.cpp LIBRARIES reion_terminal reion::learning CLI11::CLI11)
target_compile_definitions(reion_study PRIVATE REION_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(reion_study PRIVATE -O1)
