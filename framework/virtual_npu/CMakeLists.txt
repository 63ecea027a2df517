# The virtual NPU, installed in the folders that torch_npu expects of CANN.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../../lib")

add_library(ascendcl SHARED
  copy.cpp core_limit.cpp custom_operator.cpp device.cpp element.cpp error.cpp executor.cpp graph.cpp
  init_value.cpp interrupt.cpp kernel_resolver.cpp memory.cpp plan_cache.cpp
  scheduler.cpp stream.cpp tensor.cpp unsupported.cpp)
set_target_properties(ascendcl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(ascendcl PRIVATE -O1)
target_include_directories(ascendcl PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/framework/aclnn/include)
target_link_libraries(ascendcl PRIVATE cannery_planner cannery_sim Threads::Threads)
install(TARGETS ascendcl DESTINATION virtual_npu/runtime)

# torch_npu 2.7 needs this folder, and a wheel drops empty ones.
file(CONFIGURE OUTPUT README CONTENT "The virtual NPU has no built-in kernels.\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/README DESTINATION virtual_npu/opp)

# torch_npu opens these by name. Each depends on libascendcl, where dlsym then looks.
function(cannery_alias_libraries folder source)
  foreach(name IN LISTS ARGN)
    add_library(${folder}_${name} SHARED ${source})
    set_target_properties(${folder}_${name} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
    target_link_libraries(${folder}_${name} PRIVATE -Wl,--no-as-needed ascendcl)
    install(TARGETS ${folder}_${name} DESTINATION virtual_npu/${folder})
  endforeach()
endfunction()
set(empty ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
file(CONFIGURE OUTPUT ${empty} CONTENT "")
cannery_alias_libraries(runtime ${empty} acl_tdt_channel hccl nnopbase opapi)
cannery_alias_libraries(compiler ${empty} acl_op_compiler ge_runner graph)
# `cannery npu` puts this folder first for the CANN versions that pass strides.
cannery_alias_libraries(strides tensor_v2.cpp nnopbase)
