# The Python extension. It leaves an importable package in this folder's build directory.
#
# This folder is also a project of its own, which builds the extension alone against a library that
# is already built or installed:
#   cmake -S python -B build-python -DMANYLANE_LIBRARY=$PWD/build/libmanylane.so
cmake_minimum_required(VERSION 3.25)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
  project(manylane_python LANGUAGES CXX)
  find_library(MANYLANE_LIBRARY manylane REQUIRED)
  add_library(manylane::manylane UNKNOWN IMPORTED)
  set_target_properties(manylane::manylane PROPERTIES
                        IMPORTED_LOCATION ${MANYLANE_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/../include)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python extension needs: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/manylane)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# STABLE_ABI takes effect only in a wheel that asks for it, with wheel.py-api=cp312.
nanobind_add_module(manylane_python NB_STATIC NB_DOMAIN manylane NOMINSIZE PROTECT_STACK
                    NB_SUPPRESS_WARNINGS STABLE_ABI ${sources})
target_compile_features(manylane_python PRIVATE cxx_std_20)
target_link_libraries(manylane_python PRIVATE manylane::manylane)
target_link_options(manylane_python PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
set_target_properties(manylane_python PROPERTIES OUTPUT_NAME _core
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

# Links, so that an edit needs no rebuild. They are relative, so that the tree can be copied.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/manylane
     manylane/*.py manylane/*.pyi manylane/py.typed)
file(MAKE_DIRECTORY ${package})
file(REAL_PATH ${package} real_package)
file(RELATIVE_PATH sources_from_package ${real_package} ${CMAKE_CURRENT_SOURCE_DIR}/manylane)
foreach(module ${modules})
  file(CREATE_LINK ${sources_from_package}/${module} ${package}/${module} SYMBOLIC)
endforeach()
