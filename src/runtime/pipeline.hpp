// The ordered pipeline: items are produced in order, transformed on many threads, and consumed in
// the order in which they were produced.
#pragma once

#include <vector>

#include "runtime/progress.hpp"
#include "support/function_ref.hpp"

namespace manylane::runtime {

struct Pipeline {
  size_t threads;
  size_t window;  // the most items between the start of `produce` and the end of `consume`
  Progress& progress;
  bool consumes_on_caller = false;  // for a `consume` that runs the user's callbacks
  bool produces_at_once = false;    // `produce` only counts, so that no thread need sleep behind it

  // `produce` fills in an item, and returns whether another follows. One item alone starts no
  // thread. `transform` is told which of the threads it runs on, from 0.
  //
  // No thread is set aside for a stage, and one that produced an item also transforms it, while it
  // is in its cache. Items are used again, with whatever they held.
  //
  // An exception from `produce` or `transform` is thrown once all earlier items are consumed, so
  // the outcome does not depend on timing. It abandons `progress`, which stops any stage that
  // waits.
  template <class Item, class Produce, class Transform, class Consume>
  void run(Produce produce, Transform transform, Consume consume) const {
    std::vector<Item> items(window);
    run_on_items([&](size_t item) { return produce(items[item]); },
                 [&](size_t item, size_t thread) { transform(items[item], thread); },
                 [&](size_t item) { consume(items[item]); });
  }

  // Two serial stages that overlap: while one item is consumed, the next is produced.
  template <class Item, class Produce, class Consume>
  void run(Produce produce, Consume consume) const {
    run<Item>(
        produce, [](Item& /*item*/, size_t /*thread*/) {}, consume);
  }

  void run_on_items(FunctionRef<bool(size_t item)> produce,
                    FunctionRef<void(size_t item, size_t thread)> transform,
                    FunctionRef<void(size_t item)> consume) const;
};

}  // namespace manylane::runtime
