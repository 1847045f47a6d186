# The command again, with system calls that fail as $MANYLANE_FAULTS says.
file(GLOB fault_sources CONFIGURE_DEPENDS ${MANYLANE_SYSTEM}/*.cpp)
add_executable(manylane_with_faults ${fault_sources} $<TARGET_OBJECTS:manylane_cli>)
target_link_libraries(manylane_with_faults PRIVATE manylane_static)
if(WIN32)
  target_link_libraries(manylane_with_faults PRIVATE test_settings)
  add_executable(dll_user ${PROJECT_SOURCE_DIR}/tests/packaging/user_program.c)
  target_link_libraries(dll_user PRIVATE manylane)
  return()
endif()
# Statically, so that the C++ library's own allocations can fail too.
target_link_options(manylane_with_faults PRIVATE -static-libstdc++)
foreach(call read pread mmap write fsync close fcntl linkat renameat renameat2 openat syscall
        _Znwm _ZnwmSt11align_val_t)
  target_link_options(manylane_with_faults PRIVATE LINKER:--wrap=${call})
endforeach()
