#include "cipher/encrypted_file.hpp"

#include <algorithm>

#include "cipher/block_modes.hpp"
#include "cipher/encrypted_format.hpp"
#include "cipher/file_filter.hpp"
#include "runtime/pipeline.hpp"

namespace manylane::cipher::encrypted {
namespace {

constexpr size_t kRawChunkSize = size_t{4} << 20;
constexpr std::string_view kName = "input";

// The earliest fault is the one thrown, whichever thread finds one first.
void for_each_run(Bytes input, size_t segment_size, const Sharing& sharing,
                  const runtime::Options& options,
                  FunctionRef<void(Run, Bytes, size_t thread)> transform) {
  const Messages runs = Messages::chunks(input.data, input.size, sharing.segments * segment_size);
  const size_t count = std::max<size_t>(runs.count, 1);
  const size_t threads = std::min(sharing.workers, count);
  runtime::Progress progress(options, input.size);
  size_t next = 0;
  runtime::Pipeline{threads, std::min(32 * threads, count), progress}.run<size_t>(
      [&](size_t& index) { return (index = next++) + 1 < count; },
      [&](size_t index, size_t thread) {
        transform({index * sharing.segments, index + 1 == count}, runs[index], thread);
        progress.advance(runs[index].size);
      },
      [](size_t /*index*/) {});
}

}  // namespace

size_t encrypted_size(size_t size) {
  const size_t total = kHeaderSize + sealed_size(size);
  return total < size ? 0 : total;
}

size_t decrypted_size(size_t size) { return plain_size(size - std::min(size, kHeaderSize)); }

void encrypt(Bytes key, Bytes input, uint8_t* output, const runtime::Options& options) {
  const Sharing sharing(options);
  const Header header = new_header();
  const Codec codec(key, header, kName, sharing.step);
  runtime::write_or_zero(output, encrypted_size(input.size), options, [&](uint8_t* to) {
    store(to, header);
    for_each_run(
        input, kSegmentSize, sharing, options, [&](Run run, Bytes plain, size_t /*thread*/) {
          codec.seal(run, plain, to + kHeaderSize + run.first_segment * kSealedSegmentSize);
        });
  });
}

void decrypt(Bytes key, Bytes input, uint8_t* output, const runtime::Options& options) {
  const Sharing sharing(options);
  const Codec codec(key, parse_header(input, kName), kName, sharing.step);
  const Bytes body{input.data + kHeaderSize, input.size - kHeaderSize};
  // A copy also keeps what is decrypted the same as what was checked.
  std::vector<runtime::Buffer> copies(sharing.workers);
  runtime::write_or_zero(output, plain_size(body.size), options, [&](uint8_t* to) {
    for_each_run(
        body, kSealedSegmentSize, sharing, options, [&](Run run, Bytes sealed, size_t thread) {
          runtime::Buffer& copy = copies[thread];
          if (copy.size() < sealed.size) copy = {sealed.size, {}};
          std::copy_n(sealed.data, sealed.size, copy.data());
          const Codec::Opened opened =
              codec.open(run, copy.data(), sealed.size, to + run.first_segment * kSegmentSize);
          if (opened.fault) throw Error(*opened.fault);
        });
  });
}

void encrypt(Bytes key, const manylane_endpoint& input, const manylane_endpoint& output,
             const runtime::Options& options) {
  const Sharing sharing(options);
  FileFilter filter(input, output, key, MANYLANE_ENCRYPT, options);
  const Header header = new_header();
  const Codec codec(key, header, filter.input_name(), sharing.step);
  const FileFilter::Shape shape{sharing.workers, sharing.segments * kSegmentSize,
                                kHeaderSize + sharing.segments * kSealedSegmentSize};
  filter.run(shape, [&](const FileFilter::Chunk& chunk) {
    const size_t start = chunk.index == 0 ? kHeaderSize : 0;
    std::copy_n(header.begin(), start, chunk.output);
    codec.seal({chunk.index * sharing.segments, chunk.last}, {chunk.input, chunk.size},
               chunk.output + start);
    return FileFilter::Result{start + sealed_size(chunk.size)};
  });
}

void decrypt(Bytes key, const manylane_endpoint& input, const manylane_endpoint& output,
             const runtime::Options& options) {
  const Sharing sharing(options);
  FileFilter filter(input, output, key, MANYLANE_DECRYPT, options);
  Header start;
  const Header header =
      parse_header({start.data(), filter.read(start.data(), start.size())}, filter.input_name());
  const Codec codec(key, header, filter.input_name(), sharing.step);
  const FileFilter::Shape shape{sharing.workers, sharing.segments * kSealedSegmentSize,
                                sharing.segments * kSegmentSize};
  filter.run(shape, [&](const FileFilter::Chunk& chunk) {
    Codec::Opened opened = codec.open({chunk.index * sharing.segments, chunk.last}, chunk.input,
                                      chunk.size, chunk.output);
    return FileFilter::Result{opened.size, std::move(opened.fault)};
  });
}

uint64_t crypt_raw(const manylane_pipo_parameters& parameters, const manylane_endpoint& input,
                   const manylane_endpoint& output, const runtime::Options& options) {
  PipoCipher cipher(parameters, options.quiet());
  const Bytes key{static_cast<const uint8_t*>(parameters.key.data), parameters.key.size};
  FileFilter filter(input, output, key, parameters.direction, options);
  // One worker keeps the chunks in order; the cipher spreads each over the cores.
  filter.run({1, kRawChunkSize, kRawChunkSize + pipo::kBlockSize},
             [&](const FileFilter::Chunk& chunk) {
               const Bytes bytes{chunk.input, chunk.size};
               if (chunk.index == 0 && parameters.direction == MANYLANE_DECRYPT &&
                   std::string_view(reinterpret_cast<const char*>(chunk.input), chunk.size)
                       .starts_with(kMagic)) {
                 throw os::file_error(MANYLANE_ERROR_FORMAT, filter.input_name(),
                                      "has manylane's own format: decrypt it without --raw");
               }
               if (!chunk.last) return FileFilter::Result{cipher.update(bytes, chunk.output)};
               try {
                 cipher.require_complete(chunk.size);
                 const size_t size = cipher.update(bytes, chunk.output);
                 return FileFilter::Result{size + cipher.finish(chunk.output + size)};
               } catch (const Error& error) {
                 throw os::file_error(error.status(), filter.input_name(), error.what());
               }
             });
  return filter.bytes_read();
}

}  // namespace manylane::cipher::encrypted
