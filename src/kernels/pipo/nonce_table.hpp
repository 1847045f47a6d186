// The GPU's search for repeated nonces and counters: a thread for each packet, and one hash table.
#pragma once

#include "kernels/pipo/nonces.hpp"

namespace manylane::pipo {

// `Atomics` has compare_and_swap and minimum, which return the old value, and set_bits.
struct NonceTable {
  // Enters the packet, or reports a repeat if `is_equal` holds for one that is there.
  template <class Atomics, class IsEqual>
  MANYLANE_INLINE void insert(size_t packet, uint64_t hash, IsEqual is_equal) const {
    const uint64_t entry = entries.make(scrambled(hash), packet);
    size_t slot = home_of(entry);
    for (;; slot = after(slot)) {
      const uint64_t other = Atomics::compare_and_swap(slots + slot, 0, entry);
      if (other == 0) return;
      if (are_alike(other, entry) && is_equal(entries.packet(other))) break;
    }
    // The slot keeps the earliest packet, so the answer does not depend on the threads' order.
    report<Atomics>(packet, entries.packet(Atomics::minimum(slots + slot, entry)));
  }

  // The packet for which `is_equal` holds, or kNoRepeat. All insertions must have ended.
  template <class IsEqual>
  [[nodiscard]] MANYLANE_INLINE size_t find(uint64_t hash, IsEqual is_equal) const {
    const uint64_t entry = scrambled(hash);
    for (size_t slot = home_of(entry); slots[slot] != 0; slot = after(slot)) {
      const size_t other = entries.packet(slots[slot]);
      if (are_alike(slots[slot], entry) && is_equal(other)) return other;
    }
    return kNoRepeat;
  }

  template <class Atomics>
  MANYLANE_INLINE void report(size_t packet, size_t other) const {
    Atomics::minimum(first_repeat, greater(packet, other));
  }

  // Counters have hashes in arithmetic progression, which could fill runs of slots.
  static MANYLANE_INLINE uint64_t scrambled(uint64_t bits) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;  // of 2^64
    bits = (bits ^ bits >> 32) * kGoldenRatio;
    return (bits ^ bits >> 32) * kGoldenRatio;
  }
  [[nodiscard]] MANYLANE_INLINE bool are_alike(uint64_t entry, uint64_t other) const {
    return entries.fingerprint(entry) == entries.fingerprint(other);
  }
  [[nodiscard]] MANYLANE_INLINE size_t home_of(uint64_t entry) const {
    return scale(entries.fingerprint(entry), slot_count);
  }
  [[nodiscard]] MANYLANE_INLINE size_t after(size_t slot) const {
    return slot + 1 == slot_count ? 0 : slot + 1;
  }

  NonceEntries entries;
  uint64_t* slots;  // zeros, and more of them than packets
  size_t slot_count;
  uint64_t* first_repeat;  // kNoRepeat at first
};

struct NonceSearchJob {
  template <class Atomics>
  MANYLANE_INLINE void insert(size_t packet) const {
    table.insert<Atomics>(packet, hash(packets, packet), [&](size_t other) {
      return key_and_nonce_difference(packets, other, packet) == 0;
    });
  }

  PipoPacketJob packets;
  NonceHash hash;
  NonceTable table;
};

// Ranges of counters can meet without being equal. A range of 2^k to 2^(k+1) - 1 counters has the
// level k, which cuts the counters into cells of 2^k. Two ranges that start in one cell meet, so
// the table needs one packet for each key and cell. A range can then meet those of its own level or
// above in only four cells a level, which a second pass looks up.
struct CounterSearchJob {
  struct Cell {
    unsigned level;
    uint64_t first;  // of its counters

    static MANYLANE_INLINE Cell around(uint64_t counter, unsigned level) {
      return {level, counter >> level << level};
    }
    static MANYLANE_INLINE Cell of(CounterRange range) {
      unsigned level = 0;
      while (range.count >> level > 1) ++level;
      return around(range.first, level);
    }
  };

  template <class Atomics>
  MANYLANE_INLINE void insert(size_t packet) const {
    if (!uses_counters(packet)) return;
    const Cell cell = Cell::of(range_of(packet));
    Atomics::set_bits(levels, uint64_t{1} << cell.level);
    table.insert<Atomics>(packet, hash.mix(hash(keyed, packet), cell.first, cell.level),
                          [&](size_t other) { return starts_in(other, cell, packet); });
  }

  template <class Atomics>
  MANYLANE_INLINE void look_around(size_t packet) const {
    if (!uses_counters(packet)) return;
    const CounterRange range = range_of(packet);
    const Cell own = Cell::of(range);
    const uint64_t key_hash = hash(keyed, packet);
    const uint64_t used_levels = *levels;
    for (unsigned level = own.level; used_levels >> level != 0; ++level) {
      if ((used_levels >> level & 1) == 0) continue;
      // An earlier range of the same level finds this one by itself.
      const uint64_t size = uint64_t{1} << level;
      const uint64_t from = level == own.level ? own.first + size : range.first - 2 * (size - 1);
      const uint64_t end = Cell::around(range.first + range.count - 1, level).first + size;
      for (Cell cell = Cell::around(from, level); cell.first != end; cell.first += size) {
        const size_t other = table.find(hash.mix(key_hash, cell.first, level),
                                        [&](size_t i) { return starts_in(i, cell, packet); });
        if (other != kNoRepeat && range.meets(range_of(other))) {
          table.report<Atomics>(packet, other);
        }
      }
    }
  }

  [[nodiscard]] MANYLANE_INLINE bool uses_counters(size_t packet) const {
    return keyed.inputs[packet].size != 0 && keyed.key_of(packet).size != 0;
  }
  [[nodiscard]] MANYLANE_INLINE CounterRange range_of(size_t packet) const {
    return CounterRange::of(counters[packet], keyed.inputs[packet]);
  }
  [[nodiscard]] MANYLANE_INLINE bool starts_in(size_t packet, Cell cell, size_t keyed_as) const {
    const Cell own = Cell::of(range_of(packet));
    return own.level == cell.level && own.first == cell.first &&
           key_and_nonce_difference(keyed, packet, keyed_as) == 0;
  }

  PipoPacketJob keyed;  // without nonces
  Messages counters;
  NonceHash hash;
  NonceTable table;
  uint64_t* levels;  // a bit for each that is in use; 0 at first
};

}  // namespace manylane::pipo
