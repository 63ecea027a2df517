# The package's generated aclnn headers.
add_library(${PACKAGE}_aclnn_headers INTERFACE)
target_include_directories(${PACKAGE}_aclnn_headers INTERFACE
  ${CANNERY_TOOLKIT} ${CANNERY_TOOLKIT}/framework/aclnn/include ${CANNERY_GENERATED}/npu/include)

# What the launcher needs to call the package's operators.
add_library(${PACKAGE}_aclnn_table MODULE ${CANNERY_GENERATED}/npu/operator_table.cpp)
target_link_libraries(${PACKAGE}_aclnn_table PRIVATE ${PACKAGE}_aclnn_headers ${PACKAGE}_calls)
set_target_properties(${PACKAGE}_aclnn_table PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(${PACKAGE}_aclnn_table PRIVATE -O1)
install(TARGETS ${PACKAGE}_aclnn_table DESTINATION lib)
