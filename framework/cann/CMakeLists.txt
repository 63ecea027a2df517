# The operator package, built with the CANN toolkit. A project of its own: scripts/build-cann runs it.
cmake_minimum_required(VERSION 3.22)
project(cannery_operators C CXX)

find_package(ASC REQUIRED HINTS $ENV{ASCEND_HOME_PATH}/lib64/cmake)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(generated ${PROJECT_BINARY_DIR}/generated)
execute_process(
  COMMAND ${ASCEND_PYTHON_EXECUTABLE} -B -m cannery._generator cannery ${root} ${generated}
  WORKING_DIRECTORY ${root}/python
  COMMAND_ERROR_IS_FATAL ANY)
set(include_dirs ${root} ${generated}/host)
include_directories(${include_dirs})

file(GLOB host_sources ${root}/op_host/*.cpp ${generated}/host/*_def.cpp)
file(GLOB parser_sources ${generated}/onnx/*.cpp)

npu_op_package(cannery TYPE RUN CONFIG ENABLE_CPACK False INSTALL_PATH ${CMAKE_INSTALL_PREFIX})

# Compiles the OpDefs now and writes the aclnn calls and graph prototypes from them.
list(TRANSFORM include_dirs PREPEND -I OUTPUT_VARIABLE include_flags)
npu_op_code_gen(SRC ${host_sources} PACKAGE cannery OUT_DIR ${ASCEND_AUTOGEN_PATH} COMPILE_OPTIONS ${include_flags})
file(GLOB aclnn_sources ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)

npu_op_library(cannery_aclnn ACLNN ${aclnn_sources})
npu_op_library(cannery_tiling TILING ${host_sources})
npu_op_library(cannery_graph GRAPH ${host_sources} ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
npu_op_library(cannery_onnx ONNX_PLUGIN ${parser_sources})

include(${generated}/cann/kernels.cmake)
npu_op_kernel_library(cannery_kernels SRC_BASE ${root}/op_kernel TILING_LIBRARY cannery_tiling)

npu_op_package_add(cannery LIBRARY cannery_aclnn cannery_tiling cannery_graph cannery_onnx cannery_kernels)
