if(NOT TARGET reion_learning)
  return()
endif()

# What the demo and the studies share with the command.
add_library(reion_terminal STATIC)
reion_sources(reion_terminal progress_bar.cpp estimate_report.cpp)
target_link_libraries(reion_terminal
  PUBLIC reion_picture reion::learning fmt::fmt PRIVATE indicators::indicators)

# Programs look for the shipped models beside their own folder.
file(GLOB_RECURSE models CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/models/*)
foreach(file ${models})
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/share/reion/${file} COPYONLY)
endforeach()

if(REION_COMMAND)
  reion_program(reion_command
    SOURCES main.cpp options.cpp *puts.cpp report.cpp *_command*.cpp LIBRARIES reion_terminal CLI11::CLI11)
  set_target_properties(reion_command PROPERTIES OUTPUT_NAME reion)
  # The command only parses and prints, so a light optimisation builds sooner and loses nothing.
  target_compile_options(reion_command PRIVATE -O1)
endif()
