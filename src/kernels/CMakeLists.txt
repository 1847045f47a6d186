# A file's name picks its instruction set: avx2_lanes.cpp is compiled with manylane_flags_avx2.
set(avx2 -mavx2 -mbmi -mbmi2)
set(avx512 ${avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq)
set(manylane_flags_sse2 -msse2 CACHE INTERNAL "")
set(manylane_flags_ssse3 -mssse3 CACHE INTERNAL "")
set(manylane_flags_xop -mxop CACHE INTERNAL "")
set(manylane_flags_avx2 ${avx2} CACHE INTERNAL "")
set(manylane_flags_avx512 ${avx512} CACHE INTERNAL "")
set(manylane_flags_avx512gfni ${avx512} -mgfni -mavx512vbmi CACHE INTERNAL "")
set(manylane_flags_neonsha3 -march=armv8.2-a+sha3 CACHE INTERNAL "")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(MANYLANE_CPU_FAMILY x86 CACHE INTERNAL "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(MANYLANE_CPU_FAMILY arm CACHE INTERNAL "")
else()
  set(MANYLANE_CPU_FAMILY portable CACHE INTERNAL "")
endif()

# manylane_use_isa(ISA FILE...) compiles the files for that instruction set. In a target with the
# property MANYLANE_EMULATED they get AVX2 instead, and SIMDe supplies the rest.
function(manylane_use_isa isa)
  string(TOUPPER ${isa} name)
  set(emulated "$<BOOL:$<TARGET_PROPERTY:MANYLANE_EMULATED>>")
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
               "$<$<NOT:${emulated}>:${manylane_flags_${isa}}>"
               "$<${emulated}:${manylane_flags_avx2};-DMANYLANE_EMULATE_${name}>")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp message/*.cpp slh_dsa/*.cpp portable/*.cpp
     ${MANYLANE_CPU_FAMILY}/*.cpp)
list(REMOVE_DUPLICATES sources)
foreach(source ${sources})
  cmake_path(GET source STEM stem)
  string(REGEX REPLACE "_.*" "" isa ${stem})
  if(DEFINED manylane_flags_${isa})
    manylane_use_isa(${isa} ${source})
  endif()
endforeach()
add_library(manylane_cpu OBJECT ${sources})
target_link_libraries(manylane_cpu PUBLIC manylane_internal)

# The same table for the tests, with the kernels that few machines can run built through SIMDe.
if(MANYLANE_TESTS AND MANYLANE_CPU_FAMILY STREQUAL x86)
  # This header first appeared in SIMDe 0.8.
  find_path(MANYLANE_SIMDE_DIR simde/x86/aes.h DOC "The folder that holds simde/, 0.8 or later")
  if(MANYLANE_SIMDE_DIR)
    set(replaced "/(xop_|avx512_|avx512gfni_|cpu_table)[^/]*$")
    list(FILTER sources INCLUDE REGEX ${replaced})
    add_library(manylane_cpu_emulated OBJECT EXCLUDE_FROM_ALL ${sources})
    set_target_properties(manylane_cpu_emulated PROPERTIES MANYLANE_EMULATED ON
                                                           EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(manylane_cpu_emulated PUBLIC manylane_internal)
    target_include_directories(manylane_cpu_emulated SYSTEM PRIVATE ${MANYLANE_SIMDE_DIR})
    target_compile_definitions(manylane_cpu_emulated PRIVATE MANYLANE_EMULATED)
    target_compile_options(manylane_cpu_emulated PRIVATE -O1 -Wno-psabi)
    target_sources(manylane_cpu_emulated INTERFACE
                   "$<FILTER:$<TARGET_OBJECTS:manylane_cpu>,EXCLUDE,${replaced}>")
    add_dependencies(manylane_cpu_emulated manylane_cpu)
  else()
    message(STATUS "SIMDe 0.8 not found: XOP and AVX-512 are tested only where the CPU has them")
  endif()
endif()
