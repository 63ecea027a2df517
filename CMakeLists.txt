# Builds everything that needs neither torch nor CANN. The install prefix is python/cannery/_built.
cmake_minimum_required(VERSION 3.22)
project(cannery LANGUAGES CXX)

set(CANNERY_CPU_ISAS "$ENV{CANNERY_CPU_ISAS}" CACHE STRING "Instruction sets of the CPU backend (baseline, avx2, avx512); empty means all")
option(CANNERY_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_INSTALL_MESSAGE NEVER)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${CANNERY_WERROR}>:-Werror>)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)

set(CANNERY_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(GLOB specs CONFIGURE_DEPENDS op_host/*.toml)
file(GLOB_RECURSE generator CONFIGURE_DEPENDS python/cannery/_spec/*.py python/cannery/_generator/*.py python/cannery/_generator/*.j2)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${specs} ${generator})
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B -m cannery._generator ${PROJECT_SOURCE_DIR}/op_host ${CANNERY_GENERATED}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/python
  COMMAND_ERROR_IS_FATAL ANY)

# Sets `result` to the generated file `pattern` of each operator that has a file in `sources`.
function(cannery_generated_for result sources pattern)
  set(files)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM op)
    string(REPLACE OP ${op} file ${pattern})
    list(APPEND files ${CANNERY_GENERATED}/${file})
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# For targets whose speed does not matter: their shared headers are parsed once, and little is optimised.
function(cannery_build_quickly)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE -Og)
  endforeach()
endfunction()

# Gives a target the generated <op>_call.h, and includes from the top of the tree.
add_library(cannery_calls INTERFACE)
target_include_directories(cannery_calls INTERFACE ${PROJECT_SOURCE_DIR} ${CANNERY_GENERATED}/host)

add_subdirectory(framework/cpu)
add_subdirectory(framework/sim)
add_subdirectory(framework/cann_host)
add_subdirectory(framework/virtual_npu)
add_subdirectory(framework/torch_npu)

# Kernels are compiled for the simulator on first use, so their sources ship. Stale copies go first.
install(CODE [[foreach(folder IN ITEMS generated op_host op_kernel operators packages)
  file(REMOVE_RECURSE ${CMAKE_INSTALL_PREFIX}/${folder})
endforeach()]])
install(DIRECTORY op_host op_kernel ${CANNERY_GENERATED}/python/ DESTINATION .)
install(DIRECTORY ${CANNERY_GENERATED}/host DESTINATION generated)

# scripts/build-cann names the operator package that it compiled.
if(DEFINED ENV{CANNERY_CANN_PACKAGES})
  install(DIRECTORY $ENV{CANNERY_CANN_PACKAGES}/ DESTINATION packages)
endif()
