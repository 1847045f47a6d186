// All that a test file needs.
#pragma once

#include <gtest/gtest.h>
#include <manylane/manylane.h>

#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/data.hpp"
#include "tests/support/guarded_buffer.hpp"
#include "tests/support/hashing.hpp"
#include "tests/support/status.hpp"
#include "tests/support/system.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/vectors.hpp"
