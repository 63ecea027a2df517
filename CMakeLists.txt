# Builds everything that needs neither torch nor CANN. The install prefix is python/cannery/_built.
cmake_minimum_required(VERSION 3.22)
project(cannery LANGUAGES CXX)

# cannery's operators, built like those of any package.
include(framework/package.cmake)

# The toolkit: libraries that all packages share, and the sources that their builds use.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(framework/binding)
endif()
add_subdirectory(framework/sim)
add_subdirectory(framework/cann_host)
add_subdirectory(framework/aclnn)
add_subdirectory(framework/virtual_npu)
add_subdirectory(framework/program)
install(DIRECTORY framework DESTINATION .)
