// The one table of subcommands and options. Parsing, help, the man page and the completions all
// come from it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace cli {

class Session;

enum class Flag : uint8_t {
  accept,
  algorithm,
  backend,
  base64,
  binary,
  bits,
  cached,
  check,
  custom,
  dry_run,
  duration,
  exclude,
  fingerprint,
  force,
  from,
  help,
  ignore_malformed,
  ignore_missing,
  iv,
  json,
  key_file,
  length,
  limit_rate,
  links,
  no_padding,
  only,
  output,
  private_key,
  public_key,
  quiet,
  raw,
  recursive,
  salvage,
  sign,
  status,
  strict,
  tag,
  text,
  threads,
  untagged,
  warn,
  zero,
};

// What a shell should offer.
struct Values {
  enum class Kind : uint8_t { nothing, files, algorithms, backends, words };

  Kind kind = Kind::nothing;
  std::string_view words;  // with spaces between them
};

struct Option {
  Flag flag;
  char letter;  // 0 if it has none
  const char* name;
  std::string_view argument;  // empty if it takes none
  std::string_view help;
  Values values;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view usage;  // a line for each form, without the two names
  std::string_view description;
  std::span<const Option> options;
  Values operands;
  size_t least_operands;
  size_t most_operands;
  int (*run)(Session& session);
  int failure_status = 1;
};

inline constexpr std::string_view kSummary =
    "LSH, SHA-3/Keccak and PIPO on every SIMD lane, core and NVIDIA GPU";

std::span<const Command> commands();

int run_sum(Session& session);
int run_check(Session& session);
int run_seal(Session& session);
int run_update(Session& session);
int run_verify(Session& session);
int run_repair(Session& session);
int run_diff(Session& session);
int run_extract(Session& session);
int run_sign(Session& session);
int run_keygen(Session& session);
int run_encrypt(Session& session);
int run_decrypt(Session& session);
int run_info(Session& session);
int run_selftest(Session& session);
int run_bench(Session& session);
int run_generate(Session& session);

}  // namespace cli
