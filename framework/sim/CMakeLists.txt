# The AscendC simulator: a shared library, and the headers that kernels are compiled against.
file(GLOB sources CONFIGURE_DEPENDS api.cpp calls/*.cpp checks/*.cpp machine/*.cpp model/*.cpp report/*.cpp)
add_library(cannery_sim SHARED ${sources})
target_include_directories(cannery_sim PUBLIC . PRIVATE include)
target_compile_features(cannery_sim PRIVATE cxx_std_17)
# Source lines are found by walking frame pointers, and UB is bytes that are read as any type.
target_compile_options(cannery_sim PRIVATE -fno-omit-frame-pointer -fno-strict-aliasing
                                           -ftree-vectorize -fvect-cost-model=dynamic -ffp-contract=off -fno-math-errno -fno-trapping-math)
set_target_properties(cannery_sim PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                             UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
target_link_libraries(cannery_sim PRIVATE ${CMAKE_DL_LIBS})

install(TARGETS cannery_sim LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
