// The libnnopbase.so of those CANN versions whose executor passes strides to tiling has this function.
extern "C" bool NnopbaseSupportTensorV2() { return true; }
