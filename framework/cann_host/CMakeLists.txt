# The planner, which runs any library of operators' host code, and the headers that such code is compiled against.
add_library(cannery_planner SHARED chip.cpp operator.cpp planner.cpp python_api.cpp)
target_include_directories(cannery_planner PRIVATE include ${PROJECT_SOURCE_DIR})
target_link_libraries(cannery_planner PRIVATE cannery_sim ${CMAKE_DL_LIBS})
set_target_properties(cannery_planner PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
cannery_build_quickly(cannery_planner)
install(TARGETS cannery_planner DESTINATION lib)
