# Gives a Windows program a script of its name without .exe, which runs it under Wine. The tests then
# start it as they would on Linux.
find_program(MANYLANE_WINE NAMES wine64 wine PATHS /usr/lib/wine REQUIRED)

function(manylane_run_under_wine name program)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${name}
       CONTENT "#!/bin/sh
export WINEPREFIX=\"\${WINEPREFIX:-${PROJECT_BINARY_DIR}/wine}\" WINEDEBUG=-all LC_ALL=C.UTF-8
exec \"${MANYLANE_WINE}\" \"${program}\" \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

foreach(name manylane manylane_with_faults manylane_tests dll_user)
  manylane_run_under_wine(${name} ${PROJECT_BINARY_DIR}/${name}.exe)
endforeach()
manylane_run_under_wine(cmd cmd.exe)
