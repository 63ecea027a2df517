"""Tells what the simulator lacks from a typo, in g++'s errors."""

import re

CUBE, REGISTERS, SIMT = "the cube", "the 950's register API", "SIMT"

# The names by which code for the other units gives itself away.
_UNIT_OF = {
    CUBE: r"__cube__|__c[abc]__|__cbuf__|(Mmad|Matmul|LoadData|SetLoadData|Fixpipe|SetFix[Pp]ipe"
    r"|Conv[23][dD]|SetHF32|SetMM[A-Z])\w*"
    r"|Gemm|GetMMConfig|Get\w*(MDL|Normal)Config|CubeFormat|CubeResGroupHandle"
    r"|REGIST_MATMUL_OBJ|TSCM|InitConstValue|SetFmatrix|BroadCastVecToMM|LoadImageToLocal"
    r"|SetAippFunctions|DataCopyL1ToUB",
    REGISTERS: r"MicroAPI|Reg|RegTensor|MaskReg|VF_CALL|__VEC_SCOPE__|__simd_(vf|callee)__|__local_mem__",
    SIMT: r"Simt|__simt_(vf|callee)__|__launch_bounds__|LAUNCH_BOUND|threadIdx|dim3",
}
_HEADERS = {"simt_api": SIMT, "tensor_api": CUBE, "c_api": "the C API"}

# The rest of the vector cores' API, as of CANN 9.1.
_NAMES = """
    AddDeqRelu AntiQuantize AscendDeQuantConfig AscendQuantConfig Async BatchNorm BilinearInterpolation
    BroadcastTiling CastDeq CastDequant CheckLocalMemoryIA ClearSpr ConfusionTranspose
    ConfusionTransposeTiling DataCopyEnhancedParams DeepNorm Dequantize DestroyWithoutPipeAll Digamma
    DivConfig Dn2NzParams ExpConfig ExpSub FusedAbsSub FusedExpSub FusedMulsCast
    GetAbsAddr GetArchVersion GetBroadcastTilingInfo GetHcclContext GetICachePreloadStatus GetPosition
    GetProgramCounter GetSaturationStrategy GetScalarCacheMode GetSpr GetStoreAtomicConfig
    GetUintDivMagicAndShift GetUserTag GroupBarrier GroupNorm Hccl Hcomm InitSpmBuffer LayerNormGrad
    LayerNormGradBeta Layout LnConfig LogicalAnds LogicalOrs MakeLayout MakeShape MakeStride MrgSort4 Mull
    MulsCast Nd2NzParams Nop Nz2NdParamsFull Order_t PhiloxRandom PrintTimeStamp ProposalConcat
    ProposalExtract Quantize ReadSpmBuffer ReciprocalConfig ReduceAll ReduceAny ReduceProd ReduceXorSum
    RpSort16 RsqrtConfig SetAtomicType SetSaturationStrategy SetScalarCacheMode SetStoreAtomicConfig
    SetUserTag SinCos SoftmaxFlash SoftmaxFlashV3 SortConfig SqrtConfig TensorTrait TransData Truncate
    VdeqInfo VectorPadding WelfordFinalize WelfordUpdate WriteSpmBuffer __BLOCK_LOCAL__ asc_vf_call
    complex32 complex64 copy_gm_to_ubuf copy_ubuf_to_gm copy_ubuf_to_ubuf dcci dsb ffts_cross_core_sync
    get_cmpmask get_ctrl get_para_base hifloat8_t set_cmpmask set_ctrl vabs vadd vadds vand vcadd vcgadd
    vcmax vcmin vdiv vector_dup vexp vgather vln vmax vmin vmul vmuls vor vreducev2 vsel vsub wait_flag_dev
    """
NAMES = frozenset(_NAMES.split())

_ERROR = re.compile(r"^(.*?\berror: )(.*)$", re.MULTILINE)
_UNKNOWN_NAME = re.compile(
    r"'(?:\w+::)*(\w+)'(?= was not declared| is not a (?:member|namespace)| in namespace"
    r"| does not name| has not been declared| that depend)"
    r"|(?:has no member named|expected .* before) '(\w+)'"
)
_MISSING_HEADER = re.compile(r"(\w+)/\S*: No such file")


def explained(messages: str) -> str:
    return _ERROR.sub(lambda error: error[1] + _explained_error(error[2]), messages)


def _explained_error(text: str) -> str:
    if (header := _MISSING_HEADER.match(text)) and header[1] in _HEADERS:
        return f"{text}: {_HEADERS[header[1]]} is not simulated"
    if not (unknown := _UNKNOWN_NAME.search(text)):
        return text
    name = unknown[1] or unknown[2]
    if name == "CannerySimTiling":  # What ascendc/tiling.h calls the kernel's struct.
        return (
            "GET_TILING_DATA has no struct: the kernel has no REGISTER_TILING_DEFAULT, "
            "and no host code was found with REGISTER_TILING_DATA_CLASS for its operator"
        )
    for unit, pattern in _UNIT_OF.items():
        if re.fullmatch(pattern, name):
            return f"{unit} is not simulated"
    return f"{name} exists in AscendC, but is not simulated" if name in NAMES else text
