"""PyTorch, CuPy and JAX behind one interface, on the host or on the GPU."""

import os

import manylane
import numpy
import pytest
from python_support import offsets_of

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


class Library:
    def __init__(self, name, on_gpu):
        if on_gpu and "cuda" not in manylane.backends():
            pytest.skip("back end cuda cannot run here")
        self.name, self.on_gpu, self.module = name, on_gpu, pytest.importorskip(name)

    def put(self, values):
        host = numpy.array(bytearray(values) if isinstance(values, bytes) else values)
        if self.name == "torch":
            return self.module.from_numpy(host).to("cuda" if self.on_gpu else "cpu")
        if self.name == "cupy":
            return self.module.asarray(host)
        return self.module.device_put(host, self.module.devices("gpu" if self.on_gpu else "cpu")[0])

    def get(self, array):
        """The array on the host, once it is known to be of this library and device."""
        example = self.put([0])
        assert (type(array), array.device) == (type(example), example.device)
        if self.name == "torch":
            return array.cpu().numpy()
        return array.get() if self.name == "cupy" else numpy.asarray(array)

    def ragged(self, strings):
        return manylane.Ragged(self.put(b"".join(strings)), self.put(offsets_of(strings)))
