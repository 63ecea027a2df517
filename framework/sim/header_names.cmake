# CANN spreads AscendC over many headers, which kernels also include one by one. Here each leads to the whole.
set(basic_headers
    kernel_basic_intf kernel_common kernel_event kernel_macros kernel_tensor kernel_tpipe kernel_tpipe_impl kernel_type
    kernel_utils kernel_vec_intf kernel_operator_intf kernel_operator_atomic_intf kernel_operator_block_sync_intf
    kernel_operator_common_intf kernel_operator_data_copy_intf kernel_operator_list_tensor_intf)
set(high_level_headers
    activation/geglu activation/logsoftmax activation/silu activation/swiglu activation/swish math/acosh math/atanh math/clamp
    math/cosh math/cumsum math/erfc math/exp math/fmod math/frac math/trunc math/xor normalization/layernorm
    normalization/rmsnorm quantization/ascend_antiquant quantization/ascend_dequant_utils reduce/mean sort/sort sort/topk
    activation/gelu activation/sigmoid activation/softmax math/acos math/asin math/asinh math/atan math/ceil math/cos
    math/erf math/floor math/log math/power math/round math/sign math/sin math/sinh math/tan math/tanh pad/broadcast
    pad/pad quantization/ascend_dequant quantization/ascend_quant reduce/reduce reduce/sum)
set(other_headers
    impl/dav_c220/kernel_operator_reg_others_impl
    adv_api/kernel_api lib/sigmoid/kernel_operator_sigmoid_intf lib/std/tuple std/algorithm utils/debug/asc_assert
    utils/debug/asc_dump utils/debug/asc_printf utils/std/algorithm utils/std/tuple utils/std/type_traits)
set(cube_headers adv_api/matmul/matmul adv_api/matmul/matmul_intf lib/matmul/matmul lib/matrix/matmul/matmul)
set(cube_tiling_headers lib/matmul/tiling lib/matrix/matmul/tiling)

function(lead_to target)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/header_names/${name}.h" CONTENT "#include <${target}>\n")
  endforeach()
endfunction()

lead_to(kernel_operator.h ${basic_headers} ${other_headers} ${cube_tiling_headers})
lead_to(lib/matmul_intf.h ${cube_headers})
foreach(name IN LISTS basic_headers)
  lead_to(kernel_operator.h basic_api/${name})
endforeach()
foreach(name IN LISTS high_level_headers)
  string(REPLACE "/" "/kernel_operator_" older_name ${name})
  lead_to(kernel_operator.h ${name} adv_api/${name} lib/${name} lib/${older_name}_intf)
endforeach()

install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/header_names/" DESTINATION include)
