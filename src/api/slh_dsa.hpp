// What stands behind the handles of SLH-DSA's keys.
#pragma once

#include "sign/keys.hpp"

struct manylane_public_key {
  manylane::sign::PublicKey key;
};

struct manylane_private_key {
  manylane::sign::PrivateKey key;
};
