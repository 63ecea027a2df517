file(GLOB tilings CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/op_host/*.cpp)
cannery_generated_for(definitions "${tilings}" host/OP_def.cpp)
cannery_generated_for(entries "${tilings}" sim/OP_plan.cpp)

add_library(cannery_host SHARED planner.cpp ../../common/packed_call.cpp ${tilings} ${definitions} ${entries})
target_include_directories(cannery_host PUBLIC include)
target_compile_options(cannery_host PRIVATE -O1)
target_link_libraries(cannery_host PUBLIC cannery_calls cannery_sim)
# Python finds each library's own error message, not that of another one loaded earlier.
target_link_options(cannery_host PRIVATE -Wl,-Bsymbolic-functions)
# CANN compiles these as C++11.
set_source_files_properties(${tilings} ${definitions} PROPERTIES COMPILE_OPTIONS "-std=c++11;-pedantic-errors")
install(TARGETS cannery_host DESTINATION lib)
