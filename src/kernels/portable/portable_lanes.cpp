#include "kernels/message/serial.hpp"
#include "kernels/slh_dsa/lanes.hpp"
#include "kernels/tables.hpp"

namespace manylane::portable {

constinit const LaneKernels kLaneKernels = {
    {1, 1, 1}, serial::hash, serial::pbkdf2, slh_dsa::run_serially};

}  // namespace manylane::portable
