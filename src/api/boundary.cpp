#include "api/boundary.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>

#include "runtime/hash.hpp"

namespace manylane::api {
namespace {

// A fixed buffer, so that running out of memory can be reported too. It holds two long paths.
struct LastError {
  char message[9000];
  int os_error;
};

thread_local LastError last_error;

manylane_status record(manylane_status status, std::string_view message, int os_error = 0) {
  constexpr size_t kRoom = sizeof last_error.message - 1;
  constexpr std::string_view kGap = "...";
  char* end = last_error.message;
  // The cause stands last, so the middle is what goes.
  if (message.size() > kRoom) {
    end += message.copy(end, kRoom / 2);
    end += kGap.copy(end, kGap.size());
    message.remove_prefix(message.size() - (kRoom / 2 - kGap.size()));
  }
  end += message.copy(end, message.size());
  *end = '\0';
  // A name that the caller gave may hold anything, and the message is one line for a terminal.
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  std::replace_if(last_error.message, end, is_control, '?');
  last_error.os_error = os_error;
  return status;
}

[[noreturn]] void refuse_named(const char* name, const std::string& fault) {
  refuse_argument(std::string(name) + ": " + fault);
}

template <class Entry>
void require_index(const manylane_batch& batch, const char* name, const runtime::Options& options) {
  if (batch.count >= PTRDIFF_MAX / sizeof(Entry)) refuse_named(name, "the count is too large");
  if (batch.index == nullptr) refuse_named(name, "the offsets or spans are NULL");
  if (reinterpret_cast<uintptr_t>(batch.index) % alignof(Entry) != 0) {
    refuse_named(name, "the offsets or spans are not aligned for their type");
  }
  if (options.on_device()) require_on_device(batch.index, name, options);
}

Messages checked_strided(const manylane_batch& batch, const char* name,
                         const runtime::Options& options) {
  const size_t stride = batch.length == 0 ? 0 : batch.stride;
  size_t size = 0;
  size_t total = 0;
  if (__builtin_mul_overflow(batch.count - 1, stride, &size) ||
      __builtin_add_overflow(size, batch.length, &size) || size > PTRDIFF_MAX ||
      __builtin_mul_overflow(batch.count, batch.length, &total)) {
    refuse_named(name, "count, length and stride describe more bytes than memory can hold");
  }
  require_buffer(batch.data, size, name, options);
  return {Layout::strided,
          batch.count,
          static_cast<const uint8_t*>(batch.data),
          size,
          batch.length,
          batch.count == 1 ? batch.length : stride};
}

template <class Offset>
Messages checked_offsets(const manylane_batch& batch, Layout layout, const char* name,
                         const runtime::Options& options) {
  require_index<Offset>(batch, name, options);
  require_buffer(batch.data, batch.size, name, options);
  const Messages messages{.layout = layout,
                          .count = batch.count,
                          .data = static_cast<const uint8_t*>(batch.data),
                          .size = batch.size,
                          .index = batch.index};
  runtime::check_offsets(messages, name, options);
  return messages;
}

Messages checked_spans(const manylane_batch& batch, const char* name,
                       const runtime::Options& options) {
  static_assert(sizeof(manylane_span) == sizeof(Bytes) &&
                offsetof(manylane_span, size) == offsetof(Bytes, size));
  if (options.on_device()) refuse_named(name, "spans lie in host memory; use offsets on a GPU");
  require_index<manylane_span>(batch, name, options);
  const auto* const spans = static_cast<const manylane_span*>(batch.index);
  for (size_t i = 0; i < batch.count; ++i) {
    if (spans[i].size > (spans[i].data == nullptr ? 0 : size_t{PTRDIFF_MAX})) {
      refuse_named(name, "span " + std::to_string(i) + " cannot have " +
                             std::to_string(spans[i].size) + " bytes" +
                             (spans[i].data == nullptr ? " at NULL" : ""));
    }
  }
  return {.layout = Layout::spans, .count = batch.count, .index = spans};
}

void require_reachable(const runtime::Options& options) {
  const runtime::Backend& backend = options.backend;
  const std::string place = "the data lies on GPU " + std::to_string(options.place.device);
  if (backend.kind == runtime::Backend::Kind::cpu) {
    throw Error(MANYLANE_ERROR_UNAVAILABLE, place + ", which back end " + backend.cpu->name +
                                                " cannot reach; use \"auto\" or \"cuda\"");
  }
  if (backend.device != runtime::Backend::kEveryDevice && backend.device != options.place.device) {
    throw Error(MANYLANE_ERROR_UNAVAILABLE,
                place + ", but the back end is cuda:" + std::to_string(backend.device));
  }
}

}  // namespace

manylane_status record_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), error.what(), error.os_error());
  } catch (const std::bad_alloc&) {
    return record(MANYLANE_ERROR_MEMORY, "out of memory", ENOMEM);
  } catch (const std::length_error&) {
    return record(MANYLANE_ERROR_MEMORY, "out of memory", ENOMEM);
  } catch (const std::exception& error) {
    return record(MANYLANE_ERROR_INTERNAL, error.what());
  } catch (...) {
    return record(MANYLANE_ERROR_INTERNAL, "a callback threw an exception");
  }
}

void refuse_null(const char* name) { refuse_argument(std::string(name) + " is NULL"); }

void refuse_impossible_size(const char* name, size_t size) {
  refuse_named(name, std::to_string(size) + " bytes are more than memory can hold");
}

void complete(runtime::Options& options) {
  if (options.backend.cpu == nullptr) options.backend = runtime::default_backend();
  if (options.on_device()) require_reachable(options);
}

runtime::Options resolve_on_host(const manylane_options* options) {
  if (options != nullptr && options->options.on_device()) {
    refuse_named("options", "this call works on host memory, but a device is set");
  }
  return resolve(options);
}

void require_on_device(const void* data, const char* name, const runtime::Options& options) {
  if (gpu::memory_of(data, options.place.device) != gpu::Memory::device) {
    refuse_named(name, "not in the memory of GPU " + std::to_string(options.place.device));
  }
}

Messages checked_batch(const manylane_batch* batch, const char* name,
                       const runtime::Options& options) {
  if (required(batch, name).count == 0) return {};
  // Read as an integer: C lets any value stand in an enum.
  switch (load<std::underlying_type_t<manylane_layout>>(&batch->layout)) {
    case MANYLANE_LAYOUT_STRIDED: return checked_strided(*batch, name, options);
    case MANYLANE_LAYOUT_OFFSETS32:
      return checked_offsets<int32_t>(*batch, Layout::offsets32, name, options);
    case MANYLANE_LAYOUT_OFFSETS64:
      return checked_offsets<int64_t>(*batch, Layout::offsets64, name, options);
    case MANYLANE_LAYOUT_SPANS: return checked_spans(*batch, name, options);
    default: refuse_named(name, "unknown layout");
  }
}

}  // namespace manylane::api

const char* manylane_last_error() { return manylane::api::last_error.message; }

int manylane_last_errno() { return manylane::api::last_error.os_error; }
