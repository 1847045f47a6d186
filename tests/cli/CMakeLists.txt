# The command again, with system calls that fail as $MANYLANE_FAULTS says.
add_executable(manylane_with_faults faults.cpp $<TARGET_OBJECTS:manylane_cli>)
target_link_libraries(manylane_with_faults PRIVATE manylane_static)
# Statically, so that the C++ library's own allocations can fail too.
target_link_options(manylane_with_faults PRIVATE -static-libstdc++)
foreach(call read pread write fsync openat syscall _Znwm _ZnwmSt11align_val_t)
  target_link_options(manylane_with_faults PRIVATE LINKER:--wrap=${call})
endforeach()
