# The jobs that CTest runs. It reads this file when it starts, and not when the build is made, so
# the jobs suit the machine at hand and a build can be copied. docs/testing.md has the variables.
cmake_policy(VERSION 3.25)
execute_process(COMMAND pwd -P OUTPUT_VARIABLE build OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/.. ABSOLUTE BASE_DIR ${build})
separate_arguments(emulator UNIX_COMMAND "$ENV{MANYLANE_EMULATOR}")
separate_arguments(suites UNIX_COMMAND "$ENV{MANYLANE_SUITES}")
separate_arguments(sanitizers UNIX_COMMAND "$ENV{MANYLANE_COMPUTE_SANITIZER}")

# A back end that the processor has must run. Linux's list of flags is the independent witness.
if(NOT emulator)
  file(READ /proc/cpuinfo cpuinfo)
  string(REGEX MATCHALL "[a-z0-9_]+" flags "${cpuinfo}")
  foreach(entry sse2:sse2 ssse3:ssse3 xop:xop avx2:avx2,bmi1,bmi2 neon:asimd
          avx512:avx512f,avx512vl,avx512bw,avx512dq)
    string(REGEX MATCHALL "[^:,]+" missing ${entry})
    list(POP_FRONT missing backend)
    list(REMOVE_ITEM missing ${flags})
    if(NOT missing)
      string(APPEND expected "${backend} ")
    endif()
  endforeach()
endif()
string(APPEND expected "$ENV{MANYLANE_EXPECT_BACKENDS}")
message("Back ends that must run: portable ${expected}")

function(add_job name environment)
  add_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY ${root} TIMEOUT 900
                       ENVIRONMENT "MANYLANE_BUILD=${build};MANYLANE_EXPECT_BACKENDS=${expected}"
                       ENVIRONMENT_MODIFICATION "${environment}")
endfunction()

# A process for each of thousands of cases would spend its time on starting, above all with CUDA.
function(add_shards name count filter)
  if(name MATCHES emulated)
    set(expected "$ENV{MANYLANE_EXPECT_EMULATED}")
  endif()
  # GoogleTest for Windows takes a path without a drive for a relative one.
  file(RELATIVE_PATH reports ${root} ${build}/reports)
  foreach(shard RANGE 1 ${count})
    math(EXPR index "${shard} - 1")
    add_job(${name}.${shard} "GTEST_TOTAL_SHARDS=set:${count};GTEST_SHARD_INDEX=set:${index}" ${ARGN}
            --gtest_brief --gtest_filter=${filter}
            --gtest_output=xml:${reports}/${name}.${shard}.xml)
  endforeach()
endfunction()

# An odd number deals the back ends of one test to different shards.
execute_process(COMMAND nproc OUTPUT_VARIABLE cores OUTPUT_STRIP_TRAILING_WHITESPACE)
math(EXPR shards "2 * ${cores} + 1")
# Processes take turns on a GPU, so more of them would only wait.
set(gpu_shards 3)
set(on_gpu *cuda*:*Cuda*:*gpu*:*Gpu*)
# These measure the GPU's free memory, which other processes change.
set(alone GpuContext.*)
# For these, the emulated program holds the very same code as manylane_tests.
set(repeats Huge*:Reference.*:CryptoppOracle.*:WordOrders.*:CpuFeatures.*)
string(APPEND repeats :*/portable:*/sse2:*/ssse3:*/avx2:*/neon)

if(NOT suites)
  set(suites manylane_tests manylane_emulated_tests manylane_failure_tests tests)
endif()
if(NOT DEFINED ENV{PYTEST_ADDOPTS})
  set(markers -m "not packaging and not cluster and not java")
endif()
set(python python3)
if(DEFINED ENV{PYTHON})
  set(python $ENV{PYTHON})
endif()

foreach(suite IN LISTS suites)
  set(program ${emulator} ${build}/${suite})
  if(EXISTS ${root}/${suite})
    file(GLOB_RECURSE files RELATIVE ${root} ${root}/${suite}/test_*.py)
    if(suite MATCHES "\\.py$")
      set(files ${suite})
    endif()
    foreach(file IN LISTS files)
      add_job(${file} PYTHONPATH=path_list_prepend:${build}/python ${python} -m pytest -q --tb=short
              -p no:cacheprovider ${markers} --junit-xml=${build}/reports/${file}.xml ${file})
      set_tests_properties(${file} PROPERTIES SKIP_RETURN_CODE 5)  # the markers left nothing
    endforeach()
  elseif(DEFINED ENV{GTEST_FILTER})
    add_shards(${suite} ${shards} $ENV{GTEST_FILTER} ${program})
  elseif(suite STREQUAL "manylane_tests")
    add_shards(${suite}.gpu ${gpu_shards} ${on_gpu}-Huge*:${alone} ${program})
    add_shards(${suite}.alone 1 ${alone} ${program})
    set_tests_properties(${suite}.alone.1 PROPERTIES RUN_SERIAL ON)
    add_shards(${suite}.huge ${shards} Huge* ${program})
    add_shards(${suite} ${shards} -Huge*:${on_gpu} ${program})
  elseif(suite STREQUAL "manylane_emulated_tests" AND "manylane_tests" IN_LIST suites)
    add_shards(${suite} ${shards} -${repeats} ${program})
  else()
    add_shards(${suite} ${shards} * ${program})
  endif()
endforeach()

# The tool cannot follow a fork, and it slows a kernel a hundredfold. racecheck also loses track of
# launches that several threads make at once.
set(unfit_for_racecheck :*ManyThreadsCallAtOnce)
foreach(tool IN LISTS sanitizers)
  set(unfit *Huge*:*Fork*:*fork*:${alone}${unfit_for_${tool}})
  add_shards(${tool} ${gpu_shards} ${on_gpu}-${unfit} compute-sanitizer --tool=${tool}
             --error-exitcode=1 --report-api-errors=no ${build}/manylane_tests)
endforeach()
