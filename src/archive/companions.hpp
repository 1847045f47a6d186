// The files that lie beside a manifest M: M.state, M.sig and the folder M.replaced. Something else
// under such a name is an ordinary part of the archive, and is never written.
#pragma once

#include "archive/report.hpp"
#include "scan/walk.hpp"

namespace manylane::archive {

inline std::string state_path(const std::string& manifest) { return manifest + ".state"; }
inline std::string signature_path(const std::string& manifest) { return manifest + ".sig"; }
inline std::string replaced_path(const std::string& manifest) { return manifest + ".replaced"; }

// The file in M.replaced that marks it as ours.
inline constexpr const char* kReplacedMark = "manylane-replaced.txt";

// False for a pipe or a device.
bool has_companions(const std::string& manifest);

// An empty file counts as a state, since a run may have been killed as it made one.
bool is_state_or_absent(const std::string& path);
bool is_signature(const std::string& path);
bool is_replaced_folder(const std::string& path);

// Leaves the manifest and its companions out of a walk. A signature is known only by its size, so
// one that `listed` has stays in.
void omit_manifest(scan::Root& root, const std::string& manifest, std::span<const Entry> listed);

// M.sig is the SLH-DSA signature of the manifest's fingerprint. Throws unless this key made it.
void require_signature(const std::string& manifest, const std::string& fingerprint,
                       const std::string& public_key, const runtime::Options& options);

// For a manifest that has just been changed.
void warn_of_old_signature(const std::string& manifest, Report& report);

}  // namespace manylane::archive
