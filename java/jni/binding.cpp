#include "binding.hpp"

#include <cstring>

namespace manylane::jni {
namespace {

// Set once, on loading. A JVM loads a library's file for one class loader at a time.
struct {
  jclass byte_array;
  jfieldID base, offset, size, offsets, length, stride, count;  // of Batch
  jfieldID backend, threads;                                    // of Options
} known;

template <class Result>
Result checked(JNIEnv* env, Result result) {
  check_java(env);
  return result;
}

jstring string_of(JNIEnv* env, const char* ascii) {
  return ascii != nullptr ? env->NewStringUTF(ascii) : nullptr;
}

jstring version(JNIEnv* env) { return string_of(env, manylane_version()); }

jstring cpu_backend(JNIEnv* env) { return string_of(env, manylane_cpu_backend()); }

jstring algorithm_list(JNIEnv* env, jint index) {
  return string_of(env, manylane_algorithm_list(index));
}

jstring status_name(JNIEnv* env, jint status) {
  return string_of(env, manylane_status_name(static_cast<manylane_status>(status)));
}

void check_backend(JNIEnv* env, jstring name) {
  check(manylane_backend_check(text_of(env, name).c_str()));
}

void run_selftest(JNIEnv* env, jobject options) { selftest(options_of(env, options)); }

// Registering checks each signature, so a library of another version is refused here.
void set_up(JNIEnv* env) {
  const auto find = [&](const char* name) { return checked(env, env->FindClass(name)); };
  const auto field = [&](jclass type, const char* name, const char* signature) {
    return checked(env, env->GetFieldID(type, name, signature));
  };
  const jclass batch = find("manylane/Batch");
  const jclass options = find("manylane/Options");
  known = {.byte_array = static_cast<jclass>(env->NewGlobalRef(find("[B"))),
           .base = field(batch, "base", J_OBJECT),
           .offset = field(batch, "offset", "I"),
           .size = field(batch, "size", "I"),
           .offsets = field(batch, "offsets", "[I"),
           .length = field(batch, "length", "I"),
           .stride = field(batch, "stride", "I"),
           .count = field(batch, "count", "I"),
           .backend = field(options, "backend", J_STRING),
           .threads = field(options, "threads", "I")};
  if (known.byte_array == nullptr) throw std::bad_alloc();

  const std::vector<JNINativeMethod> machine_methods = {
      method<version>("version", "()" J_STRING),
      method<cpu_backend>("cpuBackend", "()" J_STRING),
      method<algorithm_list>("algorithmList", "(I)" J_STRING),
      method<status_name>("statusName", "(I)" J_STRING),
      method<check_backend>("checkBackend", "(" J_STRING ")V"),
      method<run_selftest>("selftest", "(" J_OPTIONS ")V")};
  const jclass native = find("manylane/Native");
  for (const auto& methods : {machine_methods, hashing_methods(), packet_methods()}) {
    env->RegisterNatives(native, methods.data(), static_cast<jint>(methods.size()));
    check_java(env);
  }
}

}  // namespace

// The message goes as bytes, since JNI's own strings are not quite UTF-8. The class is looked up
// each time, since a global reference would keep its loader alive.
void raise(JNIEnv* env, manylane_status status, const char* message) {
  const auto size = static_cast<jint>(std::strlen(message));
  const jbyteArray bytes = env->NewByteArray(size);
  if (bytes == nullptr) return;
  env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(message));
  const jclass native = env->FindClass("manylane/Native");
  if (native == nullptr) return;
  const jmethodID fail = env->GetStaticMethodID(native, "fail", "(I[B)V");
  if (fail == nullptr) return;
  env->CallStaticVoidMethod(native, fail, static_cast<jint>(status), bytes);
  env->ExceptionCheck();  // Java 8's -Xcheck:jni demands it
}

bool is_array(JNIEnv* env, jobject base) { return env->IsInstanceOf(base, known.byte_array); }

Memory::Memory(JNIEnv* env, jbyteArray array, jint offset, jint size, Use use)
    : env_(env), array_(array), offset_(offset), size_(size), copy_(nullptr, Wipe{this->size()}) {
  if (array == nullptr) return;
  copy_.reset(new uint8_t[size]);
  data_ = copy_.get();
  if (use == kWrite) return;
  env->GetByteArrayRegion(array, offset, size, reinterpret_cast<jbyte*>(data_));
  check_java(env);
}

Memory Memory::of(JNIEnv* env, jobject base, jint offset, jint size, Use use) {
  if (is_array(env, base)) return {env, static_cast<jbyteArray>(base), offset, size, use};
  if (offset < 0 || size < 0 || jlong{offset} + size > env->GetDirectBufferCapacity(base)) {
    throw Exception(MANYLANE_ERROR_ARGUMENT, "the buffer changed during the call");
  }
  Memory direct(env, nullptr, offset, size);
  direct.data_ = static_cast<uint8_t*>(env->GetDirectBufferAddress(base)) + offset;
  return direct;
}

void Memory::store() const {
  if (!copy_) return;
  env_->SetByteArrayRegion(array_, offset_, size_, reinterpret_cast<const jbyte*>(data_));
  check_java(env_);
}

void Memory::Wipe::operator()(uint8_t* bytes) const {
  manylane_wipe(bytes, size);
  delete[] bytes;
}

Batch::Batch(JNIEnv* env, jobject batch, Memory::Use use)
    : memory_(Memory::of(env, env->GetObjectField(batch, known.base),
                         env->GetIntField(batch, known.offset), env->GetIntField(batch, known.size),
                         use)) {
  const jint count = env->GetIntField(batch, known.count);
  if (const jobject offsets = env->GetObjectField(batch, known.offsets)) {
    offsets_ = integers_of(env, static_cast<jintArray>(offsets));
    view_ = manylane_batch_offsets32(memory_.data(), memory_.size(), offsets_.data(), count);
  } else {
    view_ = manylane_batch_strided(memory_.data(), env->GetIntField(batch, known.length),
                                   env->GetIntField(batch, known.stride), count);
  }
}

std::vector<int32_t> integers_of(JNIEnv* env, jintArray array) {
  const jint count = env->GetArrayLength(array);
  std::vector<int32_t> integers(count);
  env->GetIntArrayRegion(array, 0, count, reinterpret_cast<jint*>(integers.data()));
  return integers;
}

// A NUL comes out as two other bytes, and so cannot cut a name short.
std::string text_of(JNIEnv* env, jstring text) {
  std::string bytes(env->GetStringUTFLength(text), '\0');
  env->GetStringUTFRegion(text, 0, env->GetStringLength(text), bytes.data());
  return bytes;
}

Options options_of(JNIEnv* env, jobject options) {
  Options result;
  if (const jobject backend = env->GetObjectField(options, known.backend)) {
    result.backend(text_of(env, static_cast<jstring>(backend)));
  }
  if (const jint threads = env->GetIntField(options, known.threads)) result.threads(threads);
  return result;
}

}  // namespace manylane::jni

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  manylane::jni::Guarded<manylane::jni::set_up>::call(env, nullptr);
  return env->ExceptionCheck() ? JNI_ERR : JNI_VERSION_1_8;
}
