#include "tests/support/vectors.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <stdexcept>

namespace manylane::test {
namespace {

constexpr const char* kOrigins[] = {"public", "generated"};

std::filesystem::path vector_folder() {
  const char* folder = std::getenv("MANYLANE_VECTORS");
  return folder == nullptr ? "" : folder;
}

// Strings hold no escapes. An array is kept as its text.
Vector parse(const std::string& line, const std::string& where) {
  Vector vector{where, {}};
  for (size_t at = line.find('"'); at != std::string::npos; at = line.find('"', at)) {
    const size_t name_end = line.find('"', at + 1);
    size_t begin = line.find_first_not_of(": ", name_end + 1);
    const char opener = line.at(begin);
    begin += opener == '"' || opener == '[';
    const size_t end = line.find_first_of(opener == '"' ? "\"" : opener == '[' ? "]" : ",}", begin);
    if (end == std::string::npos) throw std::runtime_error(where + ": the line is cut short");
    vector.fields[line.substr(at + 1, name_end - at - 1)] = line.substr(begin, end - begin);
    at = end + 1;
  }
  return vector;
}

}  // namespace

const std::string& Vector::text(const std::string& field) const {
  if (!has(field)) throw std::runtime_error(where + " has no field " + field);
  return fields.at(field);
}

uint64_t Vector::number(const std::string& field) const { return std::stoull(text(field)); }

size_t Vector::size(const std::string& field) const {
  const std::string& value = text(field);
  const size_t colon = value.rfind(':');
  return colon == std::string::npos ? value.size() / 2 : std::stoull(value.substr(colon + 1));
}

Data Vector::bytes(const std::string& field) const {
  const std::string& value = text(field);
  const size_t colon = value.rfind(':');
  if (colon == std::string::npos) return from_hex(value);

  const std::string argument = value.substr(4, colon - 4);
  Data data;
  if (value.starts_with("seq:")) {
    data.resize(std::stoul(argument));
    std::iota(data.begin(), data.end(), 0);
  } else {
    data = from_hex(argument);
  }
  size_t filled = data.size();
  data.resize(size(field));
  for (; filled < data.size(); filled *= 2) {
    std::copy_n(data.data(), std::min(filled, data.size() - filled), data.data() + filled);
  }
  return data;
}

std::vector<Data> Vector::list_of_bytes(const std::string& field) const {
  std::vector<Data> list;
  const std::string& items = text(field);
  for (size_t at = items.find('"'); at != std::string::npos;) {
    const size_t end = items.find('"', at + 1);
    list.push_back(Vector{where, {{field, items.substr(at + 1, end - at - 1)}}}.bytes(field));
    at = items.find('"', end + 1);
  }
  return list;
}

bool has_vectors() { return !vector_folder().empty(); }

std::vector<std::string> vector_algorithms() {
  if (!has_vectors()) return {};
  std::set<std::string> names;
  for (const char* origin : kOrigins) {
    for (const auto& entry : std::filesystem::directory_iterator(vector_folder() / origin)) {
      if (entry.path().extension() == ".jsonl") names.insert(entry.path().stem().string());
    }
  }
  return {names.begin(), names.end()};
}

std::vector<Vector> read_vectors(const std::string& algorithm) {
  std::vector<Vector> vectors;
  for (const char* origin :
       {"public", "generated", "constructions/public", "constructions/generated"}) {
    const std::string name = origin + ("/" + algorithm + ".jsonl");
    std::ifstream file(vector_folder() / name);
    size_t number = 0;
    for (std::string line; std::getline(file, line);) {
      vectors.push_back(parse(line, name + ":" + std::to_string(++number)));
    }
  }
  if (vectors.empty()) {
    throw std::runtime_error("no vectors for " + algorithm + " in " + vector_folder().string());
  }
  return vectors;
}

HashVector::HashVector(const Vector& line)
    : name(line.text("alg")), skip(line.has("skip") ? line.number("skip") : 0) {
  if (line.has("height")) name += "-h" + line.text("height") + "-d" + line.text("degree");
  if (line.has("block")) name += "-b" + line.text("block");
  if (line.has("domain")) name += "-d" + line.text("domain");
  parameters.length = skip + line.size("out");
  if (line.has("key")) parameters.key = line.bytes("key");
  if (line.has("custom")) parameters.custom = line.bytes("custom");
  if (line.has("name")) parameters.function_name = line.bytes("name");
}

std::vector<std::string> hash_vector_algorithms() {
  std::vector<std::string> names = vector_algorithms();
  std::erase_if(names, [](const std::string& name) {
    return name.starts_with("pipo") || name.starts_with("pbkdf2") ||
           name.starts_with("tuplehash") || name == "keccak-f1600";
  });
  return names;
}

}  // namespace manylane::test
