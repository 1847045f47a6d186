#include "runtime/pipeline.hpp"

#include <condition_variable>
#include <mutex>

#include "runtime/threads.hpp"

namespace manylane::runtime {
namespace {

class PipelineRun {
 public:
  PipelineRun(const Pipeline& pipeline, FunctionRef<bool(size_t)> produce,
              FunctionRef<void(size_t, size_t)> transform, FunctionRef<void(size_t)> consume)
      : pipeline_(pipeline),
        produce_(produce),
        transform_(transform),
        consume_(consume),
        turns_(pipeline.window) {
    for (size_t item = pipeline.window; item-- > 1;) free_items_.push_back(item);
    free_items_.reserve(pipeline.window);
  }

  // The caller has produced item 0.
  void work(size_t thread) {
    Lock lock(mutex_, std::defer_lock);
    try {
      if (thread == 0) finish_item(0, thread, lock);
      if (thread != 0) acquire(lock);
      while (!failure_ && is_needed(thread)) step(thread, lock);
    } catch (...) {
      pipeline_.progress.abandon(std::current_exception());
      if (!lock.owns_lock()) acquire(lock);
      if (!failure_) failure_ = std::current_exception();
    }
    caller_.notify_one();
    helpers_.notify_all();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Turn {
    size_t item = 0;
    bool is_ready = false;
    std::exception_ptr failure;
  };

  // The lock is held for far less time than a thread takes to sleep and wake.
  static void acquire(Lock& lock) {
    for (int tries = 0; tries < 200; ++tries) {
      if (lock.try_lock()) return;
    }
    lock.lock();
  }

  [[nodiscard]] Turn& turn(size_t number) { return turns_[number % turns_.size()]; }

  [[nodiscard]] bool may_consume(size_t thread) const {
    return thread == 0 || !pipeline_.consumes_on_caller;
  }
  [[nodiscard]] bool can_produce() const {
    return has_more_ && !is_producing_ && !free_items_.empty();
  }
  [[nodiscard]] bool can_consume() { return !is_consuming_ && turn(consumed_).is_ready; }

  // Once all is produced, a thread leaves rather than sleeps, since waking it would delay the end.
  // Whoever finishes the next item consumes it, unless that is the caller's job.
  [[nodiscard]] bool is_needed(size_t thread) {
    if (has_more_) return true;
    if (!pipeline_.consumes_on_caller) return can_consume();
    return thread == 0 && consumed_ != produced_;
  }

  // Consuming comes first, as it makes room.
  void step(size_t thread, Lock& lock) {
    if (can_consume() && may_consume(thread)) {
      consume_next(lock);
    } else if (can_produce()) {
      produce_next(thread, lock);
    } else if (thread != 0) {
      helpers_.wait(lock);
    } else if (caller_.wait_for(lock, Progress::kInterval) == std::cv_status::timeout) {
      lock.unlock();
      pipeline_.progress.advance(0);
      acquire(lock);
    }
  }

  void produce_next(size_t thread, Lock& lock) {
    const size_t number = produced_++;
    Turn& own = turn(number);
    own.item = free_items_.back();
    free_items_.pop_back();
    if (!pipeline_.produces_at_once) {
      is_producing_ = true;
      wake_for_next_step();
      lock.unlock();
    }
    bool has_more = false;
    own.failure = attempt([&] { has_more = produce_(own.item); });
    if (!lock.owns_lock()) acquire(lock);
    is_producing_ = false;
    has_more_ = has_more_ && has_more;
    wake_for_next_step();
    lock.unlock();
    finish_item(number, thread, lock);
  }

  // Takes the lock.
  void finish_item(size_t number, size_t thread, Lock& lock) {
    Turn& own = turn(number);
    if (!own.failure) own.failure = attempt([&] { transform_(own.item, thread); });
    acquire(lock);
    own.is_ready = true;
    if (own.failure) has_more_ = false;
    if (number == consumed_ && !may_consume(thread)) caller_.notify_one();
  }

  void consume_next(Lock& lock) {
    Turn& own = turn(consumed_);
    if (own.failure) std::rethrow_exception(own.failure);
    is_consuming_ = true;
    wake_for_next_step();
    lock.unlock();
    consume_(own.item);
    acquire(lock);
    is_consuming_ = own.is_ready = false;
    free_items_.push_back(own.item);
    ++consumed_;
  }

  // For a thread that is about to be busy. One that wakes passes the call on in its turn.
  void wake_for_next_step() {
    if (!can_produce() && !can_consume()) return;
    caller_.notify_one();
    helpers_.notify_one();
  }

  const Pipeline& pipeline_;
  FunctionRef<bool(size_t)> produce_;
  FunctionRef<void(size_t, size_t)> transform_;
  FunctionRef<void(size_t)> consume_;

  std::mutex mutex_;
  std::condition_variable caller_;
  std::condition_variable helpers_;
  std::vector<Turn> turns_;
  std::vector<size_t> free_items_;  // the last to be freed is the first to be used
  size_t produced_ = 1;
  size_t consumed_ = 0;
  bool has_more_ = true;
  bool is_producing_ = false;
  bool is_consuming_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void Pipeline::run_on_items(FunctionRef<bool(size_t)> produce,
                            FunctionRef<void(size_t, size_t)> transform,
                            FunctionRef<void(size_t)> consume) const {
  bool has_more = produce(0);
  if (has_more && threads > 1) {
    PipelineRun run(*this, produce, transform, consume);
    run_workers(
        threads, [&](size_t thread) { run.work(thread); }, &progress);
    return run.rethrow_failure();
  }
  for (;; has_more = produce(0)) {
    transform(0, 0);
    consume(0);
    if (!has_more) return;
  }
}

}  // namespace manylane::runtime
