// Any bytes read as lines or are refused in harmless words, and a line that parses means the same
// once it is written again. No listed file is opened.
#include "checksums/comments.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/support/descriptors.hpp"

namespace manylane::test {
namespace {

void check_round_trip(const checksums::ListLine& line) {
  for (const unsigned form : {0, +MANYLANE_LIST_BINARY, +MANYLANE_LIST_TAGGED}) {
    std::string text;
    checksums::append_list_line(text, "KT128", line.digest, line.name, form);
    text::LineReader reader = lines_of(text);
    const std::optional<checksums::ListLine> again =
        checksums::parse_list_line(reader.next().value());
    CHECK(again && again->name == line.name && again->digest == line.digest && !reader.next());
  }
}

void read_list(std::string_view text, text::LineReader::Ends ends) {
  text::LineReader reader = lines_of(text, ends);
  checksums::ListAlgorithms algorithms(nullptr, {});
  checksums::CommentFilter comments(algorithms);
  while (const std::optional<std::string_view> next = reader.next()) {
    const std::optional<checksums::ListLine> line = checksums::parse_list_line(*next);
    const bool is_comment = !comments.filter(*next);
    if (!line) continue;
    CHECK(!line->name.empty() && line->name.find('\0') == std::string::npos);
    const checksums::ListAlgorithms::Choice choice = algorithms.choose(*line);
    CHECK(choice.objection.empty() || is_harmless(choice.objection));
    if (choice.algorithm == nullptr) continue;
    CHECK(!is_comment);
    CHECK(choice.algorithm->digest_size == line->digest.size());
    CHECK(line->digest.size() >= checksums::kLeastListedDigestSize);
    check_round_trip(*line);
  }
}

}  // namespace

void fuzz(View input) {
  for (const auto ends : {text::LineReader::Ends::newline, text::LineReader::Ends::nul}) {
    succeeds_or_is_refused([&] { read_list(text_of(input), ends); });
  }
}

}  // namespace manylane::test
