# CMake's own FindPNG insists on zlib's development files, which a shared libpng does not need.
find_path(PNG_INCLUDE_DIR png.h)
find_library(PNG_LIBRARY NAMES png16 png)
reion_require(PNG_INCLUDE_DIR libpng)
reion_require(PNG_LIBRARY libpng)
add_library(reion_png UNKNOWN IMPORTED GLOBAL)
set_target_properties(reion_png PROPERTIES
  IMPORTED_LOCATION ${PNG_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${PNG_INCLUDE_DIR})

add_library(reion_picture STATIC)
reion_sources(reion_picture *.cpp)
target_include_directories(reion_picture PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(reion_picture PUBLIC reion::reion PRIVATE reion_png)
