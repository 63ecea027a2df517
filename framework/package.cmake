# Builds one operator package: cannery's own, or one from `cannery new-package`. The including project has the
# package's name, lies beside its op_host and op_kernel, and installs into the package's `_built` folder.
# Each framework/*/package.cmake adds its part.
set(PACKAGE ${PROJECT_NAME})
set(PACKAGE_ROOT ${PROJECT_SOURCE_DIR})
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH CANNERY_TOOLKIT)
set(CANNERY_GENERATED ${PROJECT_BINARY_DIR}/generated)

set(CANNERY_CPU_ISAS "$ENV{CANNERY_CPU_ISAS}" CACHE STRING "Instruction sets of the CPU backend (baseline, avx2, avx512); empty means all")
option(CANNERY_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_MESSAGE NEVER)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${CANNERY_WERROR}>:-Werror>)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)

# The toolkit is cannery's checkout, or the `_built` folder of an installed cannery.
if(EXISTS ${CANNERY_TOOLKIT}/python/cannery)
  set(cannery_module ${CANNERY_TOOLKIT}/python/cannery)
else()
  cmake_path(GET CANNERY_TOOLKIT PARENT_PATH cannery_module)
endif()

file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS ${PACKAGE_ROOT}/op_host/*.toml
  ${cannery_module}/_spec/*.py ${cannery_module}/_generator/*.py ${cannery_module}/_generator/templates/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator_inputs})
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B -m cannery._generator ${PACKAGE} ${PACKAGE_ROOT} ${CANNERY_GENERATED}
  WORKING_DIRECTORY ${cannery_module}/..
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

# Gives a target the generated <op>_call.h, and includes from the top of the package and of the toolkit.
add_library(${PACKAGE}_calls INTERFACE)
target_include_directories(${PACKAGE}_calls INTERFACE ${PACKAGE_ROOT} ${CANNERY_TOOLKIT} ${CANNERY_GENERATED}/host)
# Tiling sources and tiling structs both say "common/...", each for the folder that would stand beside it.
target_compile_options(${PACKAGE}_calls INTERFACE
  "SHELL:-iquote \"${CANNERY_TOOLKIT}/op_host\"" "SHELL:-iquote \"${CANNERY_TOOLKIT}/op_kernel\"")

# Kernels are compiled for the simulator on first use, so their sources ship. Stale copies go first.
install(CODE [[foreach(folder IN ITEMS framework generated op_host op_kernel operators packages)
  file(REMOVE_RECURSE ${CMAKE_INSTALL_PREFIX}/${folder})
endforeach()]])
install(DIRECTORY ${CANNERY_TOOLKIT}/op_kernel/common ${CANNERY_TOOLKIT}/op_kernel/formulas DESTINATION op_kernel)
install(DIRECTORY ${PACKAGE_ROOT}/op_host ${PACKAGE_ROOT}/op_kernel ${CANNERY_GENERATED}/python/ DESTINATION .)
install(DIRECTORY ${CANNERY_GENERATED}/host ${CANNERY_GENERATED}/cann DESTINATION generated)

# `cannery build-cann` names the operator package that it compiled.
if(DEFINED ENV{CANNERY_CANN_PACKAGES})
  install(DIRECTORY $ENV{CANNERY_CANN_PACKAGES}/ DESTINATION packages)
endif()

file(GLOB parts CONFIGURE_DEPENDS ${CANNERY_TOOLKIT}/framework/*/package.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
