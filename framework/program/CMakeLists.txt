# What `cannery run` links a single-file program to, beside the virtual NPU's runtime.
add_library(cannery_program SHARED launches.cpp runtime.cpp)
target_include_directories(cannery_program PRIVATE ${PROJECT_SOURCE_DIR} ../aclnn/include ../cann_host/include)
target_link_libraries(cannery_program PRIVATE ascendcl cannery_planner)
set_target_properties(cannery_program PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../virtual_npu/runtime")
cannery_build_quickly(cannery_program)
install(TARGETS cannery_program DESTINATION lib)
