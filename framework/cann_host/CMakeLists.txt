# The planner, which runs any library of operators' host code, and the headers that such code is compiled against.
add_library(cannery_planner SHARED chip.cpp operator.cpp planner.cpp python_api.cpp)
target_include_directories(cannery_planner PRIVATE include ${PROJECT_SOURCE_DIR})
target_link_libraries(cannery_planner PRIVATE cannery_sim ${CMAKE_DL_LIBS})
set_target_properties(cannery_planner PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
cannery_build_quickly(cannery_planner)
install(TARGETS cannery_planner DESTINATION lib)

# CANN spreads its interface over many headers. Each of their names here includes the one of ours that has it all.
function(cannery_other_names header)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT other_names/${name}.h CONTENT "#include <${header}>\n")
  endforeach()
endfunction()

set(runtime_headers compute_node_info continuous_vector extended_kernel_context infer_datatype_context infer_shape_context
  infer_shape_range_context kernel_context kernel_run_context range runtime_attrs shape storage_format storage_shape stride
  tensor tiling_context tiling_data tiling_parse_context)
list(TRANSFORM runtime_headers PREPEND runtime/)
list(TRANSFORM runtime_headers PREPEND exe_graph/ OUTPUT_VARIABLE graph_headers)
cannery_other_names(register/op_def_registry.h ${runtime_headers} ${graph_headers} securec
  register/op_def register/op_config_registry register/op_impl_registry register/device_op_impl_registry register/tilingdata_base
  graph/ascend_string graph/error_codes graph/ge_error_codes graph/operator graph/tensor graph/types
  graph/utils/type_utils utils/extern_math_util
  platform/platform_ascendc platform/platform_infos_def platform/soc_spec
  utils/tiling/platform/platform_ascendc)
cannery_other_names(cann/std_names.h platform/platform_info platform/platform_info_def)
cannery_other_names(cann/c_types.h graph/c_types)
cannery_other_names(cann/op_proto.h graph/operator_reg)
cannery_other_names(tiling/tiling_api.h tiling_api adv_api/tiling_api)
cannery_other_names(ascendc/host_api/tiling/template_argument.h tiling/template_argument utils/tiling/template_argument)

# Projects put each level of op_common/op_host/util on their include path.
foreach(folder IN ITEMS "" op_common/)
  cannery_other_names(op_common/log.h ${folder}log/log ${folder}log/error_code)
endforeach()
cannery_other_names(cann/system_log.h base/alog_pub base/dlog_pub base/err_msg base/log_types dlog_pub slog toolchain/slog)
cannery_other_names(acl/acl.h acl/acl_base acl/acl_rt)
foreach(folder IN ITEMS "" op_host/ op_common/op_host/)
  cannery_other_names(op_common/math.h ${folder}util/math_util ${folder}util/opbase_export)
  cannery_other_names(op_common/float16.h ${folder}util/fp16 ${folder}util/bfloat16)
  cannery_other_names(op_common/platform.h ${folder}util/platform_util)
  cannery_other_names(op_common/constants.h ${folder}util/const_util)
  cannery_other_names(op_common/shapes.h ${folder}util/shape_util ${folder}infershape_broadcast_util ${folder}infershape_elewise_util)
  cannery_other_names(op_common/tiling_base.h ${folder}tiling_base_class ${folder}tiling_base_util)
endforeach()
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/other_names/ DESTINATION host_include)
