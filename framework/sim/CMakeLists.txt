# The AscendC simulator: a shared library, and the headers that kernels are compiled against.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../chips.toml)
execute_process(COMMAND ${Python3_EXECUTABLE} -B -m cannery._chips OUTPUT_VARIABLE chips
                WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/python COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT chips.inc CONTENT "${chips}")

file(GLOB sources CONFIGURE_DEPENDS api.cpp base/*.cpp calls/*.cpp checks/*.cpp machine/*.cpp model/*.cpp report/*.cpp)
add_library(cannery_sim SHARED ${sources})
target_include_directories(cannery_sim PUBLIC . PRIVATE include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_features(cannery_sim PRIVATE cxx_std_17)
# Source lines are found by walking frame pointers, and UB is bytes that are read as any type.
target_compile_options(cannery_sim PRIVATE -fno-omit-frame-pointer -fno-strict-aliasing
                                           -ftree-vectorize -fvect-cost-model=dynamic -ffp-contract=off -fno-math-errno -fno-trapping-math)
set_target_properties(cannery_sim PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                             UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
target_link_libraries(cannery_sim PRIVATE ${CMAKE_DL_LIBS})

install(TARGETS cannery_sim LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
include(header_names.cmake)
