# The OpenSSL 3 provider: ossl-modules/manylane.so.
if(SKBUILD)
  return()
endif()
find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
if(NOT OpenSSL_FOUND OR NOT TARGET OpenSSL::Crypto)
  message(STATUS "manylane: no OpenSSL provider, because OpenSSL 3's headers were not found")
  return()
endif()

add_library(manylane_provider MODULE provider.cpp digests.cpp hmac.cpp hkdf.cpp pbkdf2.cpp)
target_link_libraries(manylane_provider PRIVATE manylane::manylane OpenSSL::Crypto)
set_target_properties(manylane_provider PROPERTIES OUTPUT_NAME manylane PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ossl-modules
                      INSTALL_RPATH $ORIGIN/..)
