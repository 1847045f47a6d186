// What the native methods of manylane.Native share: errors, and views of Java's objects.
//
// A Java array is always copied, and never pinned: pinning would hold up the collector for as long
// as a hash takes. A direct buffer is used where it lies, and a local reference keeps it alive.
#pragma once

#include <jni.h>

#include <cstdint>
#include <manylane/manylane.hpp>
#include <memory>
#include <new>
#include <string>
#include <vector>

namespace manylane::jni {

// Unwinds a native method that has a Java exception pending.
struct Pending {};

inline void check_java(JNIEnv* env) {
  if (env->ExceptionCheck()) throw Pending{};
}

void raise(JNIEnv* env, manylane_status status, const char* message);

// Makes a native method of `function`, whose exceptions become Java's.
template <auto function>
struct Guarded;

template <class Result, class... Arguments, Result (*function)(JNIEnv*, Arguments...)>
struct Guarded<function> {
  static Result JNICALL call(JNIEnv* env, jclass, Arguments... arguments) {
    try {
      return function(env, arguments...);
    } catch (const Pending&) {
      return Result();
    } catch (const Exception& error) {
      raise(env, error.status(), error.what());
    } catch (const std::bad_alloc&) {
      raise(env, MANYLANE_ERROR_MEMORY, "out of native memory");
    }
    return Result();
  }
};

template <auto function>
JNINativeMethod method(const char* name, const char* signature) {
  return {const_cast<char*>(name), const_cast<char*>(signature),
          reinterpret_cast<void*>(&Guarded<function>::call)};
}

// Bytes of a byte[] or of a direct ByteBuffer. A copy is wiped when it goes.
class Memory {
 public:
  enum Use { kRead, kWrite };  // for kWrite, a copy starts with no contents

  // For a null array, data() is null too.
  Memory(JNIEnv* env, jbyteArray array, jint offset, jint size, Use use = kRead);
  Memory(JNIEnv* env, jbyteArray array, Use use = kRead)
      : Memory(env, array, 0, array != nullptr ? env->GetArrayLength(array) : 0, use) {}

  // `base` is either.
  static Memory of(JNIEnv* env, jobject base, jint offset, jint size, Use use = kRead);

  [[nodiscard]] uint8_t* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] manylane_span span() const { return {data_, size()}; }

  // Hands what was written to a copy over to its array.
  void store() const;

 private:
  struct Wipe {
    void operator()(uint8_t* bytes) const;
    size_t size;
  };

  JNIEnv* env_;
  jbyteArray array_;
  jint offset_;
  jint size_;
  std::unique_ptr<uint8_t[], Wipe> copy_;
  uint8_t* data_ = nullptr;
};

// A manylane.Batch.
class Batch {
 public:
  Batch(JNIEnv* env, jobject batch, Memory::Use use = Memory::kRead);

  [[nodiscard]] const manylane_batch* get() const { return &view_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }

 private:
  Memory memory_;
  std::vector<int32_t> offsets_;
  manylane_batch view_{};
};

bool is_array(JNIEnv* env, jobject base);
std::vector<int32_t> integers_of(JNIEnv* env, jintArray array);
std::string text_of(JNIEnv* env, jstring text);
Options options_of(JNIEnv* env, jobject options);

std::vector<JNINativeMethod> hashing_methods();
std::vector<JNINativeMethod> packet_methods();

}  // namespace manylane::jni

// The classes in the methods' signatures.
#define J_BATCH "Lmanylane/Batch;"
#define J_HASHER "Lmanylane/Hasher;"
#define J_OBJECT "Ljava/lang/Object;"
#define J_OPTIONS "Lmanylane/Options;"
#define J_STRING "Ljava/lang/String;"
