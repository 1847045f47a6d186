#include "text/unicode.hpp"

#include <algorithm>
#include <cstdint>

#include "support/utf8.hpp"

namespace manylane::text {
namespace {

struct Decomposition {
  char32_t whole;
  char32_t first;
  char32_t second = 0;
};

struct ClassRun {
  char32_t start;
  uint8_t combining_class;
};

struct CaseRun {
  char32_t first;
  char32_t last;
  char32_t stride;
  char32_t first_small;
};

#include "text/unicode_tables.inc"

// Section 3.12.
constexpr char32_t kFirstSyllable = 0xAC00;
constexpr char32_t kFirstLead = 0x1100;
constexpr char32_t kFirstVowel = 0x1161;
constexpr char32_t kNoTail = 0x11A7;
constexpr char32_t kLeads = 19;
constexpr char32_t kVowels = 21;
constexpr char32_t kTails = 28;

uint8_t combining_class(char32_t character) {
  return (std::ranges::upper_bound(kClassRuns, character, {}, &ClassRun::start) - 1)
      ->combining_class;
}

void decompose(char32_t character, std::u32string& parts) {
  if (const char32_t syllable = character - kFirstSyllable; syllable < kLeads * kVowels * kTails) {
    parts +=
        {kFirstLead + syllable / (kVowels * kTails), kFirstVowel + syllable / kTails % kVowels};
    if (syllable % kTails != 0) parts += kNoTail + syllable % kTails;
    return;
  }
  const auto* row = std::ranges::lower_bound(kDecompositions, character, {}, &Decomposition::whole);
  if (row == std::end(kDecompositions) || row->whole != character) {
    parts += character;
    return;
  }
  decompose(row->first, parts);
  if (row->second != 0) decompose(row->second, parts);
}

}  // namespace

bool is_ascii(std::string_view name) {
  return std::ranges::all_of(name, [](char byte) { return (byte & 0x80) == 0; });
}

std::string to_nfd(std::string_view name) {
  if (is_ascii(name)) return std::string(name);
  std::u32string parts;
  while (!name.empty()) decompose(take_character(name), parts);

  const auto is_starter = [](char32_t character) { return combining_class(character) == 0; };
  for (auto end = parts.begin(); end != parts.end();) {
    const auto marks = std::find_if_not(end, parts.end(), is_starter);
    end = std::find_if(marks, parts.end(), is_starter);
    std::ranges::stable_sort(marks, end, {}, combining_class);
  }
  std::string text;
  for (const char32_t character : parts) append_character(text, character);
  return text;
}

std::string fold_case(std::string_view name) {
  const std::string decomposed = to_nfd(name);
  std::string text;
  for (std::string_view rest = decomposed; !rest.empty();) {
    const char32_t character = take_character(rest);
    const auto* run = character < 0x80
                          ? kCaseRuns
                          : std::ranges::lower_bound(kCaseRuns, character, {}, &CaseRun::last);
    const bool is_capital = run != std::end(kCaseRuns) && run->first <= character &&
                            character <= run->last && (character - run->first) % run->stride == 0;
    append_character(text, is_capital ? character - run->first + run->first_small : character);
  }
  return text;
}

}  // namespace manylane::text
