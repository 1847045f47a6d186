# The native half of the jar, which pom.xml packs. The library is linked into it.
set(MANYLANE_JAVA_NATIVES ${CMAKE_CURRENT_BINARY_DIR}/natives CACHE PATH
    "The folder that gets a subfolder with this platform's JNI library")
set(MANYLANE_JDK "$ENV{JAVA_HOME}" CACHE PATH "The JDK to take jni.h from; by default, javac's")

# FindJNI would look for a JDK of the target. The host's serves every 64-bit target, since its
# jni_md.h gives the types the same sizes, and the export is named in a file of our own.
set(jdk ${MANYLANE_JDK})
if(NOT jdk)
  find_program(MANYLANE_JAVAC javac REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  file(REAL_PATH ${MANYLANE_JAVAC} javac)
  cmake_path(SET jdk NORMALIZE ${javac}/../..)
endif()
file(GLOB jni_md ${jdk}/include/*/jni_md.h)
if(NOT jni_md)
  message(FATAL_ERROR "manylane: ${jdk} has no JNI headers. Set MANYLANE_JDK to a JDK's folder")
endif()
cmake_path(GET jni_md PARENT_PATH jni_md_folder)

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} platform)
string(REPLACE amd64 x86_64 platform ${platform})

add_library(manylane_jni MODULE jni/binding.cpp jni/hashing.cpp jni/packets.cpp)
target_include_directories(manylane_jni SYSTEM PRIVATE ${jdk}/include ${jni_md_folder})
target_link_libraries(manylane_jni PRIVATE manylane_static)
set_target_properties(manylane_jni PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${MANYLANE_JAVA_NATIVES}/${platform})
if(WIN32)
  target_sources(manylane_jni PRIVATE jni/exports.def)
  set_target_properties(manylane_jni PROPERTIES PREFIX "")
else()
  # nodelete: the pool's threads outlive the class loader.
  target_link_options(manylane_jni PRIVATE LINKER:-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/jni/exports.map)
endif()
