# One library per instruction set, so that no inline function built for a wide one reaches an older CPU.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(instruction_sets baseline avx2 avx512)
else()
  set(instruction_sets baseline)
endif()
if(CANNERY_CPU_ISAS)
  set(instruction_sets ${CANNERY_CPU_ISAS})
endif()
set(avx2_flags -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512)

file(GLOB sources CONFIGURE_DEPENDS ${PACKAGE_ROOT}/framework/cpu/*.cpp)
if(NOT sources)
  return()
endif()
cannery_generated_for(entries "${sources}" cpu/OP_entry.cpp)
file(GLOB shared_sources CONFIGURE_DEPENDS
  ${PACKAGE_ROOT}/framework/cpu/*/*.cpp ${CANNERY_TOOLKIT}/framework/cpu/common/*.cpp)
list(REMOVE_DUPLICATES shared_sources)

# The rest is compiled as one file. g++ limits inlining per file, so each file of loops stays by itself.
set_source_files_properties(${sources} ${shared_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(isa IN LISTS instruction_sets)
  set(target ${PACKAGE}_cpu_${isa})
  add_library(${target} SHARED ${sources} ${shared_sources} ${entries})
  # Fusing only where the source asks for it keeps results the same on every path through a loop.
  target_compile_options(${target} PRIVATE ${${isa}_flags} -ffp-contract=off -fno-math-errno -Wno-psabi)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PRIVATE ${PACKAGE}_calls Threads::Threads)
  install(TARGETS ${target} DESTINATION lib)
endforeach()
