# The command again, with system calls that fail as $MANYLANE_FAULTS says.
add_executable(manylane_with_faults faults.cpp $<TARGET_OBJECTS:manylane_cli>)
target_link_libraries(manylane_with_faults PRIVATE manylane_static)
foreach(call read pread write fsync openat syscall _Znwm)
  target_link_options(manylane_with_faults PRIVATE LINKER:--wrap=${call})
endforeach()
