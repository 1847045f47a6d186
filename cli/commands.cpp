#include "commands.hpp"

namespace cli {
namespace {

using Kind = Values::Kind;
constexpr Values kFiles{Kind::files};
constexpr Values kAlgorithms{Kind::algorithms};
constexpr size_t kAny = SIZE_MAX;

// clang-format off
constexpr Option kHelp{Flag::help, 'h', "help", "", "show the usage and the options"};
constexpr Option kBackend{Flag::backend, 0, "backend", "NAME",
    "run on this back end, or fail (default: $MANYLANE_BACKEND, or auto)", {Kind::backends}};
constexpr Option kThreads{Flag::threads, 0, "threads", "N",
    "use at most N threads (default: one for each core)"};
constexpr Option kJson{Flag::json, 0, "json", "", "print the result as JSON"};
constexpr Option kLinks{Flag::links, 0, "links", "keep|follow",
    "for a symbolic link that leaves the folder: cover the link alone, or what it leads to",
    {Kind::words, "keep follow"}};

constexpr Option kSum[] = {
    {Flag::algorithm, 'a', "algorithm", "ALG", "the algorithm (default: sha3-256)", kAlgorithms},
    {Flag::length, 'l', "length", "BITS", "the digest's length, for sha3 and where it is free"},
    {Flag::key_file, 0, "key-file", "FILE", "the key of an HMAC, a KMAC or a manifest", kFiles},
    {Flag::custom, 0, "custom", "TEXT", "the customisation of cSHAKE, KMAC, KT or ParallelHash"},
    {Flag::recursive, 'r', "recursive", "", "hash the regular files below each folder"},
    kLinks,
    {Flag::tag, 0, "tag", "", "write lines that name the algorithm"},
    {Flag::untagged, 0, "untagged", "", "write lines that do not (default)"},
    {Flag::binary, 'b', "binary", "", "put a * before each name; the digest is the same"},
    {Flag::text, 't', "text", "", "put a space there (default)"},
    {Flag::base64, 0, "base64", "", "write digests in Base64"},
    {Flag::raw, 0, "raw", "", "write one file's digest as bare bytes"},
    {Flag::zero, 'z', "zero", "", "lines end with NUL, and names are not escaped"},
    {Flag::check, 'c', "check", "", "check the files that the lists name"},
    {Flag::ignore_missing, 0, "ignore-missing", "", "with -c, pass over files that do not exist"},
    {Flag::ignore_malformed, 0, "ignore-malformed", "", "with -c, let a malformed line pass"},
    {Flag::quiet, 0, "quiet", "", "with -c, print nothing for a file that is OK"},
    {Flag::status, 0, "status", "", "with -c, let the exit status alone tell the result"},
    {Flag::strict, 0, "strict", "", "with -c, fail on a malformed line (default)"},
    {Flag::warn, 'w', "warn", "", "with -c, report each malformed line"},
    kBackend, kThreads, kHelp};

constexpr Option kQuiet{Flag::quiet, 'q', "quiet", "", "print nothing if all is well"};
constexpr Option kManifestKey{Flag::key_file, 0, "key-file", "FILE",
    "the key that the folder was sealed with", kFiles};
constexpr Option kFingerprint{Flag::fingerprint, 0, "fingerprint", "HEX",
    "stop unless the manifest has this fingerprint"};
constexpr Option kPublicKey{Flag::public_key, 0, "public-key", "FILE",
    "stop unless MANIFEST.sig is this key's signature of it", kFiles};
constexpr Option kExclude{Flag::exclude, 0, "exclude", "GLOB",
    "leave out what matches, as in .gitignore, from now on"};
constexpr Option kOnly{Flag::only, 0, "only", "PATH", "just this path, relative to DIR, and all below it", kFiles};
constexpr Option kDryRun{Flag::dry_run, 'n', "dry-run", "", "report what would be done, and write nothing"};

constexpr Option kSeal[] = {
    {Flag::output, 'o', "output", "MANIFEST", "the manifest to write, or - for standard output", kFiles},
    {Flag::algorithm, 'a', "algorithm", "ALG", "the files' algorithm (default: kt128)", kAlgorithms},
    {Flag::key_file, 0, "key-file", "FILE", "authenticate the manifest with this key", kFiles},
    {Flag::force, 0, "force", "", "replace MANIFEST even if DIR no longer matches it"},
    kExclude, kLinks, kJson, kQuiet, kBackend, kThreads, kHelp};

constexpr Option kUpdate[] = {
    {Flag::accept, 0, "accept", "PATH", "take in the edits and losses at this path, relative to DIR", kFiles},
    kExclude, kLinks, kDryRun, kManifestKey, kFingerprint, kPublicKey,
    kJson, kQuiet, kBackend, kThreads, kHelp};

constexpr Option kVerify[] = {
    kOnly,
    {Flag::duration, 0, "for", "DURATION", "stop after, say, 4h; the oldest checks are redone first"},
    {Flag::limit_rate, 0, "limit-rate", "RATE", "read at most, say, 100M bytes a second"},
    {Flag::cached, 0, "cached", "", "accept the page cache, and do not insist on reading the disk"},
    {Flag::salvage, 0, "salvage", "", "use what is left of a damaged manifest, and exit with 2"},
    kManifestKey, kFingerprint, kPublicKey, kJson, kQuiet, kBackend, kThreads, kHelp};

constexpr Option kRepair[] = {
    {Flag::from, 0, "from", "COPY", "another copy of DIR; give it once for each copy", kFiles},
    kOnly,
    {Flag::force, 0, "force", "", "also mend files that may have been edited"},
    kDryRun, kManifestKey, kFingerprint, kPublicKey, kJson, kQuiet, kBackend, kThreads, kHelp};

constexpr Option kDiff[] = {kManifestKey, kFingerprint, kPublicKey, kJson, kQuiet, kHelp};

constexpr Option kExtract[] = {
    kOnly,
    {Flag::output, 'o', "output", "PART", "the manifest to write, or - for standard output", kFiles},
    {Flag::force, 0, "force", "", "replace PART even if it lists other entries"},
    kManifestKey, kFingerprint, kPublicKey, kJson, kQuiet, kHelp};

constexpr Option kSign[] = {
    {Flag::private_key, 0, "private-key", "FILE", "the key that keygen --sign wrote", kFiles},
    kManifestKey, kFingerprint, kPublicKey, kJson, kQuiet, kBackend, kThreads, kHelp};

constexpr Option kKeygen[] = {
    {Flag::output, 'o', "output", "KEYFILE", "the key file to write", kFiles},
    {Flag::bits, 0, "bits", "BITS", "128 or 256 (default)", {Kind::words, "128 256"}},
    {Flag::sign, 0, "sign", "", "write an SLH-DSA private key, and its public key as KEYFILE.pub"},
    {Flag::algorithm, 'a', "algorithm", "SET", "with --sign, the parameter set (default: slh-dsa-shake-128s)",
     {Kind::words, "slh-dsa-shake-128s slh-dsa-shake-128f slh-dsa-shake-192s slh-dsa-shake-192f "
                   "slh-dsa-shake-256s slh-dsa-shake-256f"}},
    kHelp};

constexpr Option kCipher[] = {
    {Flag::key_file, 0, "key-file", "FILE", "the key, of 16 or 32 bytes", kFiles},
    {Flag::output, 'o', "output", "OUT", "write to OUT, whole or not at all; it may be IN", kFiles},
    {Flag::force, 0, "force", "", "replace OUT even if it is another file, and not empty"},
    {Flag::raw, 0, "raw", "MODE", "bare ecb, ctr or cbc, which do not detect changes",
     {Kind::words, "ecb ctr cbc"}},
    {Flag::iv, 0, "iv", "HEX", "the 8-byte IV of --raw ctr or cbc"},
    {Flag::no_padding, 0, "no-padding", "", "with --raw cbc, take whole blocks and no PKCS#7"},
    kBackend, kThreads, kHelp};

constexpr Option kInfo[] = {kJson, kHelp};

constexpr Option kSelftest[] = {
    {Flag::backend, 0, "backend", "NAME", "test this back end alone", {Kind::backends}},
    kThreads, kHelp};

constexpr Option kBench[] = {
    {Flag::algorithm, 'a', "algorithm", "ALG", "time this hash alone", kAlgorithms},
    kJson, kBackend, kThreads, kHelp};

constexpr Option kGenerate[] = {kHelp};

constexpr std::string_view kCipherUsage =
    "--key-file FILE [-o OUT] [IN]\n"
    "--raw ecb|ctr|cbc [--iv HEX] --key-file FILE [-o OUT] [IN]";

constexpr Command kCommands[] = {
    {"sum", "print or check checksums",
     "[OPTION]... [FILE]...\n-c [OPTION]... [LIST]...",
     "Prints a checksum line for each FILE, in the forms of sha256sum and cksum, or checks the "
     "files that each LIST names. With no operand, or with -, it reads standard input. The exit "
     "status is 1 if anything could not be read or did not match, or if a line of a list "
     "is malformed.",
     kSum, kFiles, 0, kAny, run_sum},
    {"seal", "write a folder's manifest",
     "DIR -o MANIFEST [OPTION]...",
     "Writes a manifest of all that lies in DIR, with a digest for each file and for each MiB of "
     "it, and prints the folder's fingerprint. It fails, leaving any old manifest whole, if a file "
     "cannot be read or changes meanwhile, or if DIR no longer matches the old manifest.",
     kSeal, kFiles, 1, 1, run_seal},
    {"update", "take new and moved files into a manifest",
     "DIR MANIFEST [--accept PATH]... [OPTION]...",
     "Reads only the files that are new, or whose size or time has changed. A changed or missing "
     "entry keeps its old digest, and makes the exit status 1, unless --accept names it. The exit "
     "status is 2 if the update could not be done.",
     kUpdate, kFiles, 2, 2, run_update, 2},
    {"verify", "compare a folder with its manifest",
     "DIR MANIFEST [OPTION]...",
     "Reads DIR from the disk, and "
     "reports the files that changed, with their damaged byte ranges, and those that are missing, "
     "added, moved or unreadable. The exit status is 0 if DIR is intact, 1 if it differs, and 2 if "
     "it could not be checked.",
     kVerify, kFiles, 2, 2, run_verify, 2},
    {"repair", "mend a folder from other copies",
     "DIR MANIFEST --from COPY... [OPTION]...",
     "Verifies DIR, and mends what is changed or missing with the intact pieces of the copies. The "
     "bytes that it replaces are kept in MANIFEST.replaced. The exit status is 1 if something was "
     "not mended, and 2 if the repair could not be done.",
     kRepair, kFiles, 2, kAny, run_repair, 2},
    {"diff", "compare two manifests",
     "OLD NEW [OPTION]...",
     "Reports NEW against OLD as verify would report its folder, and reads no other file. The exit "
     "status is 1 if they differ, and 2 if they could not be compared.",
     kDiff, kFiles, 2, 2, run_diff, 2},
    {"extract", "write the manifest of a part",
     "MANIFEST --only PATH... -o PART [OPTION]...",
     "Writes the entries at and below each PATH as a manifest of their own, with the same paths. It "
     "reads no other file.",
     kExtract, kFiles, 1, kAny, run_extract, 2},
    {"sign", "sign a manifest",
     "MANIFEST --private-key FILE [OPTION]...",
     "Writes MANIFEST.sig, the SLH-DSA signature of the manifest's fingerprint. Other commands "
     "check it when they are given --public-key.",
     kSign, kFiles, 1, 1, run_sign, 2},
    {"keygen", "make a key file",
     "-o KEYFILE [--bits 128|256]\n--sign [-a SET] -o KEYFILE",
     "Writes a random key to a new file that only its owner can read: as hex digits, or with "
     "--sign as PEM. It never overwrites a file.",
     kKeygen, {}, 0, 0, run_keygen},
    {"encrypt", "encrypt a file with PIPO",
     kCipherUsage,
     "Encrypts IN, or standard input, into an authenticated file. With --raw it runs a bare mode "
     "instead, for talking to devices, and pads CBC with PKCS#7.",
     kCipher, kFiles, 0, 1, run_encrypt},
    {"decrypt", "decrypt a file",
     kCipherUsage,
     "Decrypts IN, or standard input. A wrong key fails, and so does a changed, cut or extended "
     "file. Without --raw, only data that has been authenticated is written.",
     kCipher, kFiles, 0, 1, run_decrypt},
    {"info", "show the back ends, GPUs and algorithms",
     "[--json]",
     "Shows which back ends run on this machine, and why the others do not.",
     kInfo, {}, 0, 0, run_info},
    {"selftest", "check known answers",
     "[OPTION]...",
     "Checks known answers in every lane of every back end that runs on this machine.",
     kSelftest, {}, 0, 0, run_selftest},
    {"bench", "measure this machine",
     "[OPTION]...",
     "Times one long message, and batches of short ones, in host memory.",
     kBench, {}, 0, 0, run_bench},
    {"generate", "print the man page or a shell's completions",
     "man|bash|zsh",
     "Prints the man page, or the completion script for bash or zsh.",
     kGenerate, {Kind::words, "man bash zsh"}, 1, 1, run_generate},
};
// clang-format on

}  // namespace

std::span<const Command> commands() { return kCommands; }

}  // namespace cli
