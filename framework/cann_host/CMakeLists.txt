file(GLOB tilings CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/op_host/*.cpp)
cannery_generated_for(definitions "${tilings}" host/OP_def.cpp)
cannery_generated_for(entries "${tilings}" sim/OP_plan.cpp)

# CANN compiles these as C++11.
add_library(cannery_op_host OBJECT ${tilings} ${definitions})
set_target_properties(cannery_op_host PROPERTIES CXX_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_include_directories(cannery_op_host PUBLIC include)
target_compile_options(cannery_op_host PRIVATE -pedantic-errors)
target_link_libraries(cannery_op_host PUBLIC cannery_calls)

add_library(cannery_host SHARED planner.cpp ../common/packed_call.cpp ${entries})
target_link_libraries(cannery_host PUBLIC cannery_op_host cannery_sim)
# Python finds each library's own error message, not that of another one loaded earlier.
target_link_options(cannery_host PRIVATE -Wl,-Bsymbolic-functions)
cannery_build_quickly(cannery_op_host cannery_host)
install(TARGETS cannery_host DESTINATION lib)
