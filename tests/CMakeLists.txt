# Each tests/AREA/*_test.cpp is compiled once and linked twice: with the shipped kernels, and with
# emulated kernels and a simulated GPU. `test_AREA` and `test_AREA_emulated` hold one area alone.
# A folder that needs a program of its own brings a CMakeLists.txt. What only one system can
# compile lies in AREA/posix or AREA/windows.
include(googletest.cmake)
if(WIN32)
  include(wine.cmake)
endif()

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_settings INTERFACE manylane_internal)

file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cpp)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp support/${MANYLANE_SYSTEM}/*.cpp)
list(FILTER reference_sources EXCLUDE REGEX "_test\\.cpp$")
list(FILTER support_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(test_support STATIC ${support_sources} ${reference_sources})
target_compile_options(test_support PRIVATE -O2)
set_target_properties(test_support PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
# The plain permutations take most of the tests' time unless their loops are unrolled.
set_source_files_properties(reference/keccak.cpp reference/lsh.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(test_support PUBLIC test_settings GTest::gtest)

# Static, so that the programs also run on a machine without Crypto++.
find_library(MANYLANE_CRYPTOPP NAMES libcryptopp.a libcrypto++.a)
if(MANYLANE_CRYPTOPP AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(test_support PRIVATE MANYLANE_HAS_CRYPTOPP)
  target_link_libraries(test_support PRIVATE ${MANYLANE_CRYPTOPP})
endif()

add_library(test_main OBJECT support/main.cpp)
add_library(test_main_emulated OBJECT support/main.cpp)
target_compile_definitions(test_main_emulated PRIVATE MANYLANE_TEST_EMULATED)
target_link_libraries(test_main PUBLIC test_support)
target_link_libraries(test_main_emulated PUBLIC test_support)

file(GLOB simulation_sources CONFIGURE_DEPENDS simulated_gpu/*.cpp)
list(FILTER simulation_sources EXCLUDE REGEX "_test\\.cpp$")
add_library(simulated_gpu OBJECT ${simulation_sources})
target_link_libraries(simulated_gpu PUBLIC test_settings)

# These checks take the address of every local, which keeps a kernel's state out of registers and
# makes it ten times slower to compile. Accesses to buffers are still checked.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address" AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  foreach(kernels manylane_cpu simulated_gpu)
    target_compile_options(${kernels} PRIVATE -fno-sanitize-address-use-after-scope
                           -fno-sanitize=null,alignment,pointer-overflow,object-size)
  endforeach()
endif()

if(TARGET manylane_cpu_emulated)
  set(emulated_library manylane_core manylane_cpu_emulated simulated_gpu)
else()
  set(emulated_library manylane_core manylane_cpu simulated_gpu)
endif()
set(real_parts test_main manylane_core manylane_cpu manylane_gpu)
set(emulated_parts test_main_emulated ${emulated_library})

add_executable(manylane_tests)
add_executable(manylane_emulated_tests)
target_link_libraries(manylane_tests PRIVATE ${real_parts})
target_link_libraries(manylane_emulated_tests PRIVATE ${emulated_parts})

# Tests take longer to compile than to run, and far longer once optimised under a sanitizer.
set(test_optimization $<IF:$<CONFIG:Release>,-O1,-O0>)

# Adds the sources to `program`, and makes `name` from them alone.
function(add_area name program sources)
  if(NOT sources)
    return()
  endif()
  string(SHA1 key "${sources}")
  get_property(objects GLOBAL PROPERTY objects_of_${key})
  if(NOT objects)
    set(objects ${name}_objects)
    set_property(GLOBAL PROPERTY objects_of_${key} ${objects})
    set_property(GLOBAL APPEND PROPERTY manylane_test_objects ${objects})
    add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${sources})
    target_compile_options(${objects} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${test_optimization}>)
    set_target_properties(${objects} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${objects} PUBLIC test_support)
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${objects} ${ARGN})
  target_link_libraries(${program} PRIVATE ${objects})
endfunction()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */*_test.cpp */${MANYLANE_SYSTEM}/*_test.cpp */*_test.cu */CMakeLists.txt)
list(TRANSFORM entries REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
  file(GLOB sources ${area}/*_test.cpp ${area}/${MANYLANE_SYSTEM}/*_test.cpp)
  add_area(test_${area}_emulated manylane_emulated_tests "${sources}" ${emulated_parts})
  if(NOT area STREQUAL "simulated_gpu")
    add_area(test_${area} manylane_tests "${sources}" ${real_parts})
  endif()
  if(MANYLANE_HAS_CUDA)
    file(GLOB sources ${area}/*_test.cu)
    add_area(test_${area}_cuda manylane_tests "${sources}" ${real_parts})
  endif()
  if(${area}/CMakeLists.txt IN_LIST entries)
    add_subdirectory(${area})
  endif()
endforeach()
