# The virtual NPU, installed in the folders that torch_npu expects of CANN.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../../lib")

add_library(cannery_acl_headers INTERFACE)
target_include_directories(cannery_acl_headers INTERFACE
  include ${PROJECT_SOURCE_DIR}/framework/aclnn/include ${CANNERY_GENERATED}/npu/include)

add_library(ascendcl SHARED
  copy.cpp device.cpp element.cpp error.cpp memory.cpp stream.cpp tensor.cpp unsupported.cpp)
target_compile_options(ascendcl PRIVATE -O1)
target_link_libraries(ascendcl PUBLIC cannery_acl_headers cannery_calls PRIVATE cannery_sim)
install(TARGETS ascendcl DESTINATION virtual_npu/runtime)

# torch_npu opens these by name. Each is empty but depends on libascendcl, where dlsym then looks.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
function(cannery_alias_libraries folder)
  foreach(name IN LISTS ARGN)
    add_library(${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    target_link_libraries(${name} PRIVATE -Wl,--no-as-needed ascendcl)
    install(TARGETS ${name} DESTINATION virtual_npu/${folder})
  endforeach()
endfunction()
cannery_alias_libraries(runtime acl_tdt_channel hccl nnopbase opapi)
cannery_alias_libraries(compiler acl_op_compiler ge_runner graph)

add_library(cust_opapi SHARED custom_operator.cpp ${CANNERY_GENERATED}/npu/virtual_opapi.cpp)
cannery_build_quickly(cust_opapi)
target_link_libraries(cust_opapi PRIVATE ascendcl cannery_planner cannery_sim ${CMAKE_DL_LIBS})
install(TARGETS cust_opapi DESTINATION virtual_npu/opp)
