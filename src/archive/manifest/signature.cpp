// M.sig: the SLH-DSA signature of a manifest's fingerprint.
#include "archive/companions.hpp"
#include "archive/manifest/reader.hpp"
#include "archive/manifest/writer.hpp"
#include "sign/signatures.hpp"
#include "text/digits.hpp"

namespace manylane::archive {
namespace {

constexpr std::string_view kContext = "manylane manifest v1";

std::string signature_beside(const std::string& manifest) {
  if (has_companions(manifest)) return signature_path(manifest);
  throw os::file_error(MANYLANE_ERROR_ARGUMENT, manifest,
                       "only a regular file can have a signature beside it");
}

}  // namespace

void generate_signing_key(const std::string& path, std::string_view set,
                          const runtime::Options& options) {
  const sign::Set& parameters = sign::find_set(set);
  const std::string public_path = path + ".pub";
  text::require_absent(path);
  text::require_absent(public_path);
  os::Output secret(path, std::nullopt, os::Output::Access::owner_alone);
  os::Output open(public_path, std::nullopt, os::Output::Access::usual);
  const auto key = sign::PrivateKey::generate(parameters, std::nullopt, options);
  secret.write(key.to_pem().text);
  open.write(key.public_key().to_pem().text);
  secret.commit();
  open.commit();
}

Report sign_manifest(const Request& request, const std::string& private_key,
                     const runtime::Options& options) {
  const std::string path = signature_beside(request.manifest);
  const auto key = sign::PrivateKey::from_pem(text::read_secret_file(private_key.c_str()).text,
                                              private_key, options);
  const auto lock = lock_manifest(request.manifest, options);
  runtime::Progress progress(options);
  const Manifest manifest = open_manifest(request.manifest, request, progress, options);
  const std::optional<os::Status> replaced = os::overwritten_by(path);
  if (os::Folder().link_status(path.c_str()) && !is_signature(path) &&
      !(replaced && replaced->stamp.size == 0)) {
    throw os::not_replaced(path, "it exists, and is no signature");
  }
  os::Output output(path, replaced, os::Output::Access::usual);

  const std::string fingerprint = text::from_hex(manifest.fingerprint).value_or("");
  std::string signature;
  sign::sign(std::array{&key}, sign::Framing(kContext),
             Messages::one(hash::bytes_of(fingerprint).data, fingerprint.size()), {},
             scan::room_in(signature, key.set().signature_size()), options);
  output.write(signature);
  output.commit();
  return request.report_on(manifest);
}

void require_signature(const std::string& manifest, const std::string& fingerprint,
                       const std::string& public_key, const runtime::Options& options) {
  const auto key =
      sign::PublicKey::from_pem(text::read_secret_file(public_key.c_str()).text, public_key);
  const std::string path = signature_beside(manifest);
  std::string signature(key.set().signature_size() + 1, '\0');
  signature.resize(
      os::Reader(os::open_input(path.c_str()), path, {}).read(signature.data(), signature.size()));
  const auto refuse = [&](std::string_view reason) {
    return os::file_error(MANYLANE_ERROR_AUTHENTICATION, path, reason);
  };
  if (signature.size() != key.set().signature_size()) {
    throw refuse(std::string("it does not have the size of a signature under ") + key.set().name);
  }
  try {
    sign::require_valid(key, sign::Framing(kContext),
                        hash::bytes_of(text::from_hex(fingerprint).value_or("")),
                        hash::bytes_of(signature), options.on_this_core());
  } catch (const Error& error) {
    if (error.status() != MANYLANE_ERROR_AUTHENTICATION) throw;
    throw refuse(
        "the signature does not fit: the manifest has changed since, or another key signed it");
  }
}

void warn_of_old_signature(const std::string& manifest, Report& report) {
  const std::string path = signature_path(manifest);
  if (!has_companions(manifest) || !is_signature(path)) return;
  report.findings.push_back(
      {MANYLANE_FINDING_NOTICE, path, "the signature no longer fits: sign the manifest again"});
}

}  // namespace manylane::archive
