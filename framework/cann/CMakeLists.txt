# A package's operators, built with the CANN toolkit. A project of its own, for which `cannery build-cann` sets
#   PACKAGE              the package's name
#   PACKAGE_ROOT         the folder that holds its op_host and op_kernel
#   HOST_DEFINES         macros that fit the host code to this version of CANN
#   BUILD_ONNX_PARSERS   whether this version can build them
cmake_minimum_required(VERSION 3.22...3.31)
project(${PACKAGE}_operators C CXX)

find_package(ASC REQUIRED HINTS $ENV{ASCEND_HOME_PATH}/lib64/cmake)

get_filename_component(toolkit ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
set(generated ${PROJECT_BINARY_DIR}/generated)
execute_process(
  COMMAND ${ASCEND_PYTHON_EXECUTABLE} -B -m cannery._generator ${PACKAGE} ${PACKAGE_ROOT} ${generated}
  WORKING_DIRECTORY ${PACKAGE_ROOT}/python
  COMMAND_ERROR_IS_FATAL ANY)

list(TRANSFORM HOST_DEFINES PREPEND -D OUTPUT_VARIABLE host_flags)
list(APPEND host_flags -I${PACKAGE_ROOT} -I${toolkit} -I${generated}/host
  -iquote${toolkit}/op_host -iquote${toolkit}/op_kernel)
add_compile_options(${host_flags})
file(GLOB host_sources ${PACKAGE_ROOT}/op_host/*.cpp ${generated}/host/*_def.cpp)

npu_op_package(${PACKAGE} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_INSTALL_PREFIX})

# Compiles the OpDefs now and writes the aclnn calls, the graph prototypes and each chip's list of operators.
npu_op_code_gen(SRC ${host_sources} PACKAGE ${PACKAGE} OUT_DIR ${ASCEND_AUTOGEN_PATH} COMPILE_OPTIONS ${host_flags})
file(GLOB aclnn_sources ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)

# That step names the target chips to op_build, which then lists every operator for each of them. Without their
# names, it lists an operator only for the chips in its OpDef.
set(by_op_def ${PROJECT_BINARY_DIR}/by_op_def)
file(MAKE_DIRECTORY ${by_op_def})
execute_process(
  COMMAND ${ASCEND_CANN_PACKAGE_PATH}/tools/opbuild/op_build ${ASCEND_AUTOGEN_PATH}/libascend_all_ops.so ${by_op_def}
  OUTPUT_QUIET
  COMMAND_ERROR_IS_FATAL ANY)
foreach(chip IN LISTS ASCEND_COMPUTE_UNIT)
  file(RENAME ${by_op_def}/aic-${chip}-ops-info.ini ${ASCEND_AUTOGEN_PATH}/aic-${chip}-ops-info.ini)
endforeach()

npu_op_library(package_aclnn ACLNN ${aclnn_sources})
npu_op_library(package_tiling TILING ${host_sources})
npu_op_library(package_graph GRAPH ${host_sources} ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
set(libraries package_aclnn package_tiling package_graph package_kernels)
if(BUILD_ONNX_PARSERS)
  file(GLOB parser_sources ${generated}/onnx/*.cpp)
  npu_op_library(package_onnx ONNX_PLUGIN ${parser_sources})
  list(APPEND libraries package_onnx)
endif()

# CANN packs one folder of kernel sources, so the toolkit's shared headers and the package's own are merged.
set(kernel_sources ${PROJECT_BINARY_DIR}/kernel_sources)
file(COPY ${toolkit}/op_kernel/common ${toolkit}/op_kernel/formulas DESTINATION ${kernel_sources})
file(COPY ${PACKAGE_ROOT}/op_kernel/ DESTINATION ${kernel_sources})

# A plain jump reaches about 128 KB of code. For the other chips, CANN turns long jumps on by itself.
# This call knows a family only by one of its parts: to it, ascend910b is a part of the first Ascend 910.
npu_op_kernel_options(package_kernels ALL COMPUTE_UNIT ascend910b1 ascend910_9391
  OPTIONS -mllvm -cce-aicore-jump-expand=true)
# Tensors then carry no shape, and take much less of the 32 KB stack.
npu_op_kernel_options(package_kernels ALL OPTIONS -DK_MAX_SHAPE_DIM=0)
include(${generated}/cann/kernels.cmake)
npu_op_kernel_library(package_kernels SRC_BASE ${kernel_sources} TILING_LIBRARY package_tiling)

npu_op_package_add(${PACKAGE} LIBRARY ${libraries})
