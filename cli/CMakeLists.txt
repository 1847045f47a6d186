file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER cli_sources EXCLUDE REGEX ${MANYLANE_OTHER_SYSTEM})
add_executable(manylane_cli ${cli_sources})
set_target_properties(manylane_cli PROPERTIES OUTPUT_NAME manylane)
target_include_directories(manylane_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(manylane_cli PRIVATE manylane_static)

# Loading the shared C++ library would take longer than hashing a small file does. Its unused
# locales are dropped too, since every run would have to relocate their tables.
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc LINKER:--gc-sections)
check_linker_flag(CXX "${static_runtime}" MANYLANE_HAS_STATIC_RUNTIME)
if(MANYLANE_HAS_STATIC_RUNTIME)
  target_link_options(manylane_cli PRIVATE ${static_runtime})
endif()

# The command writes its own man page and completions, so a cross build needs an emulator for them.
if(WIN32 OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  return()
endif()

function(manylane_generate what file destination)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(OUTPUT ${path} COMMAND manylane_cli generate ${what} > ${path}
                     DEPENDS manylane_cli)
  add_custom_target(manylane_cli_${what} ALL DEPENDS ${path})
  install(FILES ${path} DESTINATION ${destination})
endfunction()

manylane_generate(man manylane.1 ${CMAKE_INSTALL_MANDIR}/man1)
manylane_generate(bash manylane ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
manylane_generate(zsh _manylane ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
