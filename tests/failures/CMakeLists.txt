if(WIN32)
  return()  # whose linker has no --wrap
endif()

# The linker routes these functions through injector.cpp. The C++ library is linked statically so
# that its own calls to them are routed too.
add_executable(manylane_failure_tests injector.cpp every_call.cpp)
target_compile_options(manylane_failure_tests PRIVATE -O1)
target_link_libraries(manylane_failure_tests PRIVATE ${real_parts})
target_link_options(manylane_failure_tests PRIVATE -static-libstdc++)
foreach(function _Znwm _Znam _ZnwmSt11align_val_t _ZnamSt11align_val_t malloc aligned_alloc
        pthread_create read pread write pwrite fsync)
  target_link_options(manylane_failure_tests PRIVATE LINKER:--wrap=${function})
endforeach()
