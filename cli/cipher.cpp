// manylane keygen, encrypt and decrypt.
#include <array>
#include <cerrno>
#include <charconv>

#include "session.hpp"

namespace cli {
namespace {

using Iv = std::array<uint8_t, 8>;

manylane_endpoint endpoint(std::string_view path, int stream, const char* name) {
  return {is_dash(path) ? nullptr : path.data(), stream, name};
}

manylane_pipo_mode raw_mode(std::string_view name) {
  if (name == "ecb") return MANYLANE_PIPO_ECB;
  if (name == "ctr") return MANYLANE_PIPO_CTR;
  if (name == "cbc") return MANYLANE_PIPO_CBC_PKCS7;
  throw UsageError("--raw takes ecb, ctr or cbc, not '" + printable(std::string(name)) + "'");
}

Iv parse_iv(std::string_view hex) {
  Iv iv{};
  if (hex.starts_with("0x") || hex.starts_with("0X")) {
    throw UsageError("the IV is written without 0x, and with its first byte first");
  }
  if (hex.size() != 2 * iv.size()) {
    throw UsageError("the IV must have 8 bytes: --iv takes 16 hex digits, not " +
                     std::to_string(hex.size()));
  }
  for (size_t i = 0; i < iv.size(); ++i) {
    const char* digits = hex.data() + 2 * i;
    if (std::from_chars(digits, digits + 2, iv[i], 16).ptr != digits + 2) {
      throw UsageError("the IV of --iv has a character that is not a hex digit");
    }
  }
  return iv;
}

void run_raw(Session& session, manylane_direction direction, const manylane_endpoint& input,
             const manylane_endpoint& output) {
  const Arguments& arguments = session.arguments;
  manylane_pipo_parameters parameters{raw_mode(arguments.value(Flag::raw)), direction,
                                      session.key()};
  const bool is_padded =
      parameters.mode == MANYLANE_PIPO_CBC_PKCS7 && !arguments.has(Flag::no_padding);
  if (parameters.mode == MANYLANE_PIPO_CBC_PKCS7 && !is_padded) parameters.mode = MANYLANE_PIPO_CBC;
  Iv iv{};
  if (parameters.mode == MANYLANE_PIPO_ECB) {
    arguments.refuse({Flag::iv}, "does not go with ECB, which has no IV");
  } else {
    if (!arguments.has(Flag::iv)) throw UsageError("--raw ctr and cbc need an IV: give --iv");
    iv = parse_iv(arguments.value(Flag::iv));
    parameters.iv = manylane::Input(iv);
  }
  uint64_t size = 0;
  const manylane_status status =
      manylane_pipo_crypt_file(&parameters, &input, &output, &size, session.options.get());
  if (is_padded && status == MANYLANE_ERROR_AUTHENTICATION) {
    throw std::runtime_error(std::string(manylane_last_error()) +
                             "; if the sender does not pad, give --no-padding");
  }
  manylane::check(status);
  if (size > MANYLANE_PIPO_DATA_LIMIT) {
    session.console.complain(
        "warning: more than " + std::to_string(MANYLANE_PIPO_DATA_LIMIT >> 20) +
        " MiB under one key wears out a 64-bit block cipher; change the key, or leave out --raw");
  }
}

int run_cipher(Session& session, manylane_direction direction) {
  const Arguments& arguments = session.arguments;
  if (!arguments.has(Flag::key_file)) throw UsageError("a key is needed: give --key-file");
  session.will_read(arguments.operands_or_dash()[0]);
  const manylane_endpoint input =
      endpoint(arguments.operands_or_dash()[0], os::kInput, "standard input");
  const manylane_endpoint output =
      endpoint(arguments.value(Flag::output, "-"), os::kOutput, "standard output");
  session.will_write(arguments.value(Flag::output, "-"));
  if (output.path == nullptr && os::is_terminal(os::kOutput)) {
    if (direction == MANYLANE_ENCRYPT) {
      throw UsageError("encrypted data is not for a terminal: give -o, or redirect the output");
    }
    session.console.never_show_progress();
  }

  if (arguments.has(Flag::raw)) {
    run_raw(session, direction, input, output);
    return 0;
  }
  arguments.refuse({Flag::iv, Flag::no_padding}, "goes only with --raw");
  const manylane_span key = session.key();
  const auto crypt = direction == MANYLANE_ENCRYPT ? manylane_encrypt_file : manylane_decrypt_file;
  manylane::check(crypt(key.data, key.size, &input, &output, session.options.get()));
  return 0;
}

}  // namespace

int run_keygen(Session& session) {
  const size_t bits = session.arguments.number(Flag::bits, 256);
  if (bits != 128 && bits != 256) throw UsageError("--bits is 128 or 256");
  const char* path = session.arguments.required(Flag::output);
  if (is_dash(path)) {
    throw UsageError("a key is not for standard output: give -o the name of a new file");
  }
  const bool signs = session.arguments.has(Flag::sign);
  session.arguments.refuse({signs ? Flag::bits : Flag::algorithm},
                           signs ? "is not for --sign" : "needs --sign");
  const manylane_status status =
      signs ? manylane_signing_key_generate(path, session.arguments.value(Flag::algorithm),
                                            session.options.get())
            : manylane_key_file_generate(path, bits / 8);
  if (status != MANYLANE_OK && manylane_last_errno() == EEXIST) {
    throw std::runtime_error(std::string(manylane_last_error()) + "; keygen never overwrites");
  }
  manylane::check(status);
  return 0;
}

int run_encrypt(Session& session) { return run_cipher(session, MANYLANE_ENCRYPT); }
int run_decrypt(Session& session) { return run_cipher(session, MANYLANE_DECRYPT); }

}  // namespace cli
