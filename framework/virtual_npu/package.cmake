# The package's aclnn entry points on the virtual NPU. They find the executor when they are loaded.
add_library(${PACKAGE}_virtual_opapi MODULE ${CANNERY_GENERATED}/npu/virtual_opapi.cpp)
target_link_libraries(${PACKAGE}_virtual_opapi PRIVATE ${PACKAGE}_aclnn_headers)
cannery_build_quickly(${PACKAGE}_virtual_opapi)
install(TARGETS ${PACKAGE}_virtual_opapi DESTINATION lib)
