# A toolchain file for zig's Clang, which brings the C and C++ libraries of every target with it:
#
#   pip install --group zig
#   cmake --toolchain cmake/zig.cmake -DZIG_TARGET=x86_64-windows-gnu ...
#
# Other targets are x86_64-linux-gnu.2.28, x86_64-linux-musl and the same for aarch64.
if(NOT ZIG_TARGET MATCHES "^(x86_64|aarch64)-(linux|windows)-")
  message(FATAL_ERROR "ZIG_TARGET must be a triple such as x86_64-windows-gnu, not '${ZIG_TARGET}'")
endif()
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
if(CMAKE_MATCH_2 STREQUAL "windows")
  set(CMAKE_SYSTEM_NAME Windows)
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()

if(NOT ZIG)
  execute_process(COMMAND python3 -c "import ziglang; print(ziglang.__path__[0] + '/zig', end='')"
                  OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
  set(ZIG ${found} CACHE FILEPATH "The zig program; by default that of Python's ziglang")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG ZIG_TARGET)

set(CMAKE_C_COMPILER ${ZIG} cc -target ${ZIG_TARGET})
set(CMAKE_CXX_COMPILER ${ZIG} c++ -target ${ZIG_TARGET})
foreach(language C CXX)
  # Unasked, zig writes debugging information, and checks for undefined behaviour at -O0.
  set(CMAKE_${language}_FLAGS_INIT "-g0 -fno-sanitize=undefined")
  set(CMAKE_${language}_LINKER_DEPFILE_SUPPORTED OFF)
endforeach()

# CMake takes only the name of a program for these.
foreach(tool ar ranlib rc)
  set(script ${CMAKE_BINARY_DIR}/zig-${tool})
  file(CONFIGURE OUTPUT ${script} CONTENT "#!/bin/sh\nexec \"${ZIG}\" ${tool} \"$@\"\n" @ONLY)
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
set(CMAKE_AR ${CMAKE_BINARY_DIR}/zig-ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${CMAKE_BINARY_DIR}/zig-ranlib CACHE FILEPATH "")
set(CMAKE_RC_COMPILER ${CMAKE_BINARY_DIR}/zig-rc CACHE FILEPATH "")
