# What `cmake --install` and a wheel hold.
set_target_properties(manylane_static PROPERTIES OUTPUT_NAME manylane EXPORT_NAME static)
add_library(manylane::static ALIAS manylane_static)

install(TARGETS manylane_cli)

# All that is installed, without the tests and benchmarks that the same folder may hold.
add_custom_target(installable)
foreach(target manylane manylane_static manylane_provider
        manylane_cli manylane_cli_man manylane_cli_bash manylane_cli_zsh)
  if(TARGET ${target})
    add_dependencies(installable ${target})
  endif()
endforeach()

if(SKBUILD)
  # A wheel cannot hold links, so the library's one file bears its soname.
  get_target_property(soversion manylane SOVERSION)
  set_target_properties(manylane PROPERTIES VERSION ${soversion})
  install(TARGETS manylane manylane_python LIBRARY DESTINATION manylane NAMELINK_SKIP)
  return()
endif()

# A C program that links the static library must be told of the C++ runtime and of CUDA's.
set(runtime_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM runtime_libraries ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(APPEND runtime_libraries ${MANYLANE_SYSTEM_LIBRARIES})
if(MANYLANE_HAS_CUDA)
  find_library(MANYLANE_CUDART libcudart_static.a REQUIRED
               HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
  file(REAL_PATH ${MANYLANE_CUDART} cudart)
  install(FILES ${cudart} TYPE LIB RENAME libmanylane_cudart.a)
  list(PREPEND runtime_libraries manylane_cudart dl rt)
  target_link_directories(manylane_static INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)
endif()
foreach(library ${runtime_libraries})
  target_link_libraries(manylane_static INTERFACE $<INSTALL_INTERFACE:${library}>)
endforeach()

install(TARGETS manylane manylane_static EXPORT manylane)
install(DIRECTORY include/manylane TYPE INCLUDE)
if(TARGET manylane_provider)
  install(TARGETS manylane_provider DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules)
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/manylane)
install(EXPORT manylane NAMESPACE manylane:: FILE manylaneConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(manylaneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/manylaneConfigVersion.cmake DESTINATION ${package_folder})

# Paths are relative to the file, so that it stays true under `cmake --install --prefix`.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM runtime_libraries PREPEND -l OUTPUT_VARIABLE runtime_flags)
list(JOIN runtime_flags " " runtime_flags)
configure_file(cmake/manylane.pc.in manylane.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/manylane.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
