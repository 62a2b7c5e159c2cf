reion_find_private_dependencies(nn)

reion_library(reion_nn nn *.cpp image/*.cpp)
target_link_libraries(reion_nn PUBLIC reion::reion PRIVATE DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX)
reion_holds_kernels(reion_nn)
# Its kernels are built and dispatched as the main library's are.
target_compile_options(reion_nn PRIVATE $<TARGET_PROPERTY:reion,COMPILE_OPTIONS>)
target_compile_definitions(reion_nn PRIVATE $<TARGET_PROPERTY:reion,COMPILE_DEFINITIONS>)
