# The library is three sets of objects, so that the tests can swap in emulated CPU kernels and a
# simulated GPU: manylane_core, manylane_cpu and manylane_gpu.
add_library(manylane_internal INTERFACE)
target_include_directories(manylane_internal INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                       ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(manylane_internal INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
set(MANYLANE_SYSTEM_LIBRARIES pthread CACHE INTERNAL "")
if(WIN32)
  set(MANYLANE_SYSTEM_LIBRARIES bcrypt ntdll CACHE INTERNAL "")
  target_link_libraries(manylane_internal INTERFACE ${MANYLANE_SYSTEM_LIBRARIES})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER core_sources EXCLUDE REGEX "^kernels/|${MANYLANE_OTHER_SYSTEM}")
add_library(manylane_core OBJECT ${core_sources})
target_link_libraries(manylane_core PUBLIC manylane_internal)
# The constant-time check replaces this file's function when it links.
set_source_files_properties(support/declassify.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(kernels)

if(MANYLANE_HAS_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS kernels/cuda/*.cu)
else()
  set(gpu_sources kernels/cuda/absent.cpp)
endif()
add_library(manylane_gpu OBJECT ${gpu_sources})
target_link_libraries(manylane_gpu PUBLIC manylane_internal)

add_library(manylane SHARED)
add_library(manylane_static STATIC)
foreach(library manylane manylane_static)
  target_link_libraries(${library} PRIVATE
                        "$<BUILD_INTERFACE:manylane_core;manylane_cpu;manylane_gpu>")
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(manylane PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(WIN32)
  # A DLL's exports are listed by name, so the names are taken from the headers.
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/manylane/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header ${headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nMANYLANE_(API|CALL)[^(]*\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*(manylane_[a-z0-9_]+)\\($" "\\1\n")
    string(APPEND exports ${declarations})
  endforeach()
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${exports}")
  target_sources(manylane PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.def)
  set_target_properties(manylane PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
else()
  # nodelete: the pool's threads outlive a dlclose.
  target_link_options(manylane PRIVATE LINKER:-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
endif()
add_library(manylane::manylane ALIAS manylane)
