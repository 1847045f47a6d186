// The rows of a table.
#include "hash/rows/rows.hpp"

#include "api/algorithm.hpp"
#include "api/batches.hpp"
#include "runtime/buffer.hpp"

using namespace manylane;  // NOLINT(google-build-using-namespace)

manylane_status manylane_hash_rows(const manylane_algorithm* algorithm, manylane_span prefix,
                                   const manylane_arrow_column* columns, size_t column_count,
                                   void* digests, size_t digests_size,
                                   const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::usable(algorithm);
    // It is usually a secret that was never set, and these digests serve as pseudonyms.
    if (function.has_empty_key) {
      refuse_argument("the key is empty, so anyone could compute these digests");
    }
    const runtime::Options resolved = api::resolve_on_host(options);
    const Bytes salt = api::checked_bytes(prefix.data, prefix.size, "prefix");
    if (column_count == 0) refuse_argument("a row needs at least 1 column");
    api::required(columns, "columns");
    std::vector<rows::Column> table;
    for (size_t i = 0; i < column_count; ++i) {
      table.emplace_back(columns[i], i);
      if (table[i].size() == table[0].size()) continue;
      refuse_argument(table[i].title() + " has " + std::to_string(table[i].size()) + " rows, but " +
                      table[0].title() + " has " + std::to_string(table[0].size()));
    }
    const Bytes output = api::checked_results("digests", table[0].size(), function.digest_size,
                                              digests, digests_size, resolved);
    api::require_apart(Messages::one(salt.data, salt.size), "prefix", output, resolved);
    for (const rows::Column& column : table) {
      const std::vector<Bytes> extents = column.extents();
      api::require_apart(Messages::spans(extents.data(), extents.size()), column.title().c_str(),
                         output, resolved);
    }
    runtime::write_or_zero(digests, digests_size, resolved, [&](uint8_t* to) {
      rows::hash_rows(function, salt, table, to, resolved);
    });
  });
}
