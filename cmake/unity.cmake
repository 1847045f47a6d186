# Most of the time that a file takes to compile goes into standard headers and their templates, so
# each folder of a target is compiled as one unit. Its private names must therefore differ.
# The kernels stay apart, since each has its own flags and may not see the standard library.
function(manylane_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  get_target_property(base ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

get_property(test_areas GLOBAL PROPERTY manylane_test_objects)
foreach(target manylane_core manylane_cli manylane_python manylane_jni
        ${test_areas} test_support simulated_gpu
        manylane_harness manylane_bench manylane_bench_gpu manylane_experiments_gpu)
  if(TARGET ${target})
    manylane_unite(${target})
  endif()
endforeach()
