# shellcheck shell=bash
# The stages of .ci/run and .ci/full, for Debian 12. docs/testing.md says what each one rules out.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

VENV=$PWD/.venv
SIMDE=${MANYLANE_SIMDE:-$PWD/build-simde}
COREUTILS=$PWD/build-coreutils
OPENSSL=$PWD/build-openssl
JAVA8=$PWD/build-java8
# This test starts the command thousands of times, which is too slow under a sanitizer.
EVERY_FLIP=test_no_flip_or_cut
TALLY=$(mktemp)
SKIPS=build/skipped-in-ci-$(basename "$0").txt
trap 'rm -f "$TALLY"' EXIT

export PATH=$VENV/bin:$PATH MANYLANE_CKSUM=$COREUTILS/bin/cksum MANYLANE_OPENSSL=$OPENSSL/bin/openssl
export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CMAKE_CUDA_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS="halt_on_error=1 die_after_fork=0 atexit_sleep_ms=0"
export ASAN_OPTIONS=allocator_may_return_null=1:detect_stack_use_after_return=1
if [ -z "${MANYLANE_VECTORS:-}" ] && [ -d ../shared/vectors ]; then
  MANYLANE_VECTORS=$(realpath ../shared/vectors)
  export MANYLANE_VECTORS
fi

# Passes a run's output on, and keeps its closing count for the total.
tally() { tee -a "$TALLY"; }

# run NAME FILTER SUITE... tests the build of that name. FILTER is GoogleTest's.
run() {
  GTEST_FILTER=$2 MANYLANE_SUITES=${*:3} make -s test-built BUILD="build-$1" | tally
  sed "s/^/$1: /" "build-$1/skipped-tests.txt" >> "$SKIPS"
}

# build NAME "TARGET..." CMAKE_ARGUMENT... makes a build, CPU-only unless an argument says otherwise.
build() {
  local targets
  read -ra targets <<< "$2"
  cmake -S . -B "build-$1" -G Ninja --log-level=WARNING -DMANYLANE_CUDA=OFF -DMANYLANE_TESTS=ON \
    -DMANYLANE_WERROR=ON "${@:3}"
  cmake --build "build-$1" --target "${targets[@]}" -- --quiet -k 0
}

# sanitized NAME FLAGS "TARGET..." CMAKE_ARGUMENT... builds the command and more with Clang.
sanitized() {
  export MANYLANE_SANITIZER=$1
  CC=clang CXX=clang++ build "$1" "manylane_cli manylane_with_faults $3" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only $2" "${@:4}"
}

# The vptr check opens a pipe, and so raises a false alarm in the test that uses up descriptors.
with_asan() {
  sanitized asan "-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all" "$1" \
    -DMANYLANE_FUZZ=ON
}

# for_windows TARGET... builds the command, the DLL and more as they ship, and starts Wine. Most of
# the time goes into zig's own libraries and the parsing of headers, so -O0 would save none.
for_windows() {
  # Without the preloader, one start in a few thousand finds the heap on a page that Wine needs.
  install_packages wine64 wine64-preloader googletest
  make -s .venv/has-zig
  build windows "manylane_cli manylane.dll manylane_with_faults dll_user $*" -Wno-deprecated \
    --toolchain=cmake/zig.cmake -DZIG_TARGET=x86_64-windows-gnu \
    -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest
  export WINEPREFIX=$PWD/build-windows/wine MANYLANE_LINUX_COMMAND=$PWD/build/manylane
  mkdir -p "$WINEPREFIX"
  # A server that stays makes each start quick. Its services must not inherit a test's pipes.
  trap '/usr/lib/wine/wineserver -k' EXIT
  /usr/lib/wine/wineserver -p
  WINEDLLOVERRIDES=mscoree,mshtml='' build-windows/manylane --version < /dev/null &> /dev/null
}

# The command picks EXPECTED on that processor, and every back end there gives the known answers.
on_old_processors() {
  local entry cpu found
  for entry in qemu64=sse2 core2duo=ssse3 Nehalem=ssse3 SandyBridge=ssse3 Haswell,-xsave=ssse3 \
    Haswell=avx2; do
    cpu=${entry%=*}
    found=$(qemu-x86_64 -cpu "$cpu" "$1" info --json 2> /dev/null |
      python -c 'import json, sys; print(json.load(sys.stdin)["backends"][-1])')
    echo "$cpu runs $found"
    [ "$found" = "${entry#*=}" ]
    qemu-x86_64 -cpu "$cpu" "$1" selftest 2> >(grep -v "TCG doesn't support" >&2) > /dev/null
  done
}

install_packages() {
  if [ "$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  fi
}

# tidy ARGUMENT... checks the files that standard input names.
tidy() {
  xargs -r -P "$CMAKE_BUILD_PARALLEL_LEVEL" -I {} clang-tidy-22 -quiet {} "$@" 2>&1 |
    sed '/ generated/d'
}

# tidy_units BUILD FOLDER... checks C++ in the units that the build compiles, where a folder's
# headers are read only once. The united ones take longest, and so come first.
tidy_units() {
  local folders="${*:2}"
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$1/compile_commands.json" |
    grep -E "^$PWD/(($1/(${folders// /|})/.*\.cxx)|(${folders// /|})/.*\.cpp)$" |
    sort -u | tidy -p "$1"
}

# tidy_others FOLDER... checks the files for which a build has no command that Clang can read.
tidy_others() {
  local flags=(-std=c++20 -Iinclude -Isrc -Ibench -I.) files
  files=$(git ls-files "$@")
  sed -n '/\.c$/p' <<< "$files" | tidy -- -Iinclude
  sed -nE '/(cuda|fuzz)\/.*\.cpp$/p' <<< "$files" |
    tidy -- "${flags[@]}" -idirafter "$(clang -print-resource-dir)/include"
  sed -n '/\/arm\/.*\.cpp$/p' <<< "$files" |
    tidy -- "${flags[@]}" --target=aarch64-linux-gnu -march=armv8.2-a+sha3
  sed -n '/\.cu$/p' <<< "$files" | tidy -- "${flags[@]}" -xcuda --cuda-host-only -fgpu-rdc \
    --cuda-path="$(dirname "$(realpath "$(command -v nvcc)")")/.."
}

# Runs each stage even if an earlier one failed, unless that one installs.
run_stages() {
  local stages stage started status failed=()
  read -ra stages <<< "$*"
  mkdir -p build
  : > "$SKIPS"
  for stage in "${stages[@]}"; do
    echo "==== $stage"
    started=$SECONDS
    set +e
    (set -e; "stage_$stage")
    status=$?
    set -e
    echo "==== $stage: status $status after $((SECONDS - started)) s"
    [ $status -eq 0 ] || failed+=("$stage")
    [[ $status -eq 0 || $stage != install* ]] || break
  done

  [ ${#failed[@]} -eq 0 ] || echo "Stages that failed: ${failed[*]}"
  awk '/^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ { p += $1; f += $3; s += $5 }
       END { if (p + f) printf "total: %d passed, %d failed, %d skipped\n", p, f, s }' "$TALLY"
  [ ${#failed[@]} -eq 0 ]
}

# The stages of .ci/run.

stage_install() {
  install_packages make python3-venv
  make .venv/has-test .venv/has-lint .venv/has-arrays .venv/has-bench &
  local pip=$!
  install_packages g++ git ccache python3-dev clang clang-format clang-tidy-22 libclang-rt-dev \
    libgtest-dev libcrypto++-dev libssl-dev openssl pkg-config valgrind g++-aarch64-linux-gnu \
    strace zsh man-db rclone fuse3 default-jdk-headless maven checkstyle junit4 libsurefire-java \
    libmaven-{compiler,install,jar,resources}-plugin-java
  # Debian 12's SIMDe lacks much of AVX-512, its cksum lacks SHA-3, and its OpenSSL SLH-DSA.
  [ -d "$SIMDE/include/simde" ] || micromamba create -y -q -p "$SIMDE" -c conda-forge 'simde>=0.8'
  [ -x "$MANYLANE_CKSUM" ] || micromamba create -y -q -p "$COREUTILS" -c conda-forge 'coreutils>=9.8'
  [ -x "$MANYLANE_OPENSSL" ] || micromamba create -y -q -p "$OPENSSL" -c conda-forge 'openssl>=3.5'
  wait $pip
}

stage_format() {
  git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.java' |
    xargs -0 clang-format --dry-run -Werror
  git ls-files -z '*.java' | xargs -0 checkstyle -c java/checkstyle.xml
  ruff check
  git ls-files -z '*.py' '*.pyi' | xargs -0 ruff format --check
  mypy
  shellcheck -x .ci/*
}

# The README's commands. With warnings as errors, a CUDA kernel that spills registers fails them.
stage_test() {
  MANYLANE_EXPECT_EMULATED="xop avx512 cuda" make test \
    CMAKE_FLAGS="-DMANYLANE_CUDA=${MANYLANE_CUDA:-ON} -DMANYLANE_WERROR=ON -DMANYLANE_JAVA=ON \
                 -DMANYLANE_SIMDE_DIR=$SIMDE/include" | tally
  sed 's/^/test: /' build/skipped-tests.txt >> "$SKIPS"
  make demo
}

# The jar, around the JNI library of `test`.
stage_java() {
  PYTEST_ADDOPTS='-m java' MANYLANE_SUITES=tests/java make -s test-built | tally
  sed 's/^/java: /' build/skipped-tests.txt >> "$SKIPS"
}

# Each part of the C API, the command and the parsers. `asan_all` has the slower tests.
stage_asan() {
  with_asan "manylane_failure_tests fuzzers"
  PYTEST_ADDOPTS="-k 'not ($EVERY_FLIP or histories or out_of_memory)'" \
    run asan '-*_a_crowd*' manylane_failure_tests tests/cli tests/fuzz
}

# The command and the DLL, against the command of `test`.
stage_windows() {
  for_windows
  run windows '*' tests/cli/test_windows.py
}

# The code that ships, in the build of `test`.
stage_tidy() {
  tidy_units build src cli python java openssl
  tidy_others src cli python openssl examples
}

# The stages of .ci/full. docs/testing.md says which need the build of `release`.

stage_install_more() {
  install_packages qemu-user googletest wine64 wine64-preloader
  make .venv/has-cluster
  [ -x "$JAVA8/bin/java" ] || micromamba create -y -q -p "$JAVA8" -c conda-forge openjdk=8
}

# The CUDA architectures of `pip install .`, the benchmarks, Spark and Dask.
stage_release() {
  build release all -DMANYLANE_CUDA="${MANYLANE_CUDA:-ON}" -DMANYLANE_BENCH=ON -DMANYLANE_PYTHON=ON \
    -DMANYLANE_JAVA=ON -DPython_EXECUTABLE="$VENV/bin/python" -DMANYLANE_SIMDE_DIR="$SIMDE/include"
  run release '*' tests/bench
  PYTEST_ADDOPTS='-m cluster' run release '*' tests/python
}

# With the same flags as `release`, ccache has the library's objects already.
stage_packaging() {
  CMAKE_ARGS=-DMANYLANE_WERROR=ON PYTEST_ADDOPTS='-m packaging' run release '*' tests/packaging
}

stage_java8() {
  MANYLANE_JVM=$JAVA8/bin/java PYTEST_ADDOPTS='-m java' run release '*' tests/java
}

# Each checkout fetches its own compilers, so ccache must know them by content and not by date.
stage_dist() {
  CCACHE_COMPILERCHECK=content \
    MAVEN_ARGS="-s java/debian-settings.xml -Dmaven.repo.local=$PWD/build-dist/maven-repository" \
    make dist
  PYTEST_ADDOPTS='-m packaging' run release '*' tests/release
}

stage_old_x86() {
  on_old_processors build-release/manylane
  MANYLANE_EXPECT_BACKENDS=sse2 MANYLANE_EMULATOR='qemu-x86_64 -cpu qemu64' \
    run release '*Kernel*/portable:*Kernel*/sse2:ExpectedBackends.*' manylane_tests
  MANYLANE_EXPECT_BACKENDS=ssse3 MANYLANE_EMULATOR='qemu-x86_64 -cpu core2duo' \
    run release '*Kernel*/ssse3:ExpectedBackends.*' manylane_tests
}

# Nothing is inlined here, so a function that leaks from one instruction set to another shows.
# Nor are files united, so a missing include shows too.
stage_debug() {
  build debug "manylane_cli constant_time" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 \
    -DMANYLANE_UNITY=OFF
  on_old_processors build-debug/manylane
  run debug '*' tests/binary/test_isa_objects.py tests/constant_time
}

stage_aarch64() {
  local programs="test_kernels test_answers test_cipher" qemu="qemu-aarch64 -L /usr/aarch64-linux-gnu"
  build aarch64 "manylane_cli $programs" -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CROSSCOMPILING_EMULATOR="${qemu// /;}" \
    -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest
  MANYLANE_EXPECT_BACKENDS=neon MANYLANE_EMULATOR="$qemu -cpu cortex-a72" \
    run aarch64 '*/neon:*/portable:Expected*-Huge*' "$programs"
  MANYLANE_EXPECT_BACKENDS=neon MANYLANE_EMULATOR="$qemu -cpu max" \
    run aarch64 '*/neon_2:*Vectors*/neon-Huge*' test_kernels test_answers
  # The second NEON row, with the SHA-3 instructions, has no name of its own to expect.
  if grep neon_2 build-aarch64/skipped-tests.txt; then false; fi
  $qemu -cpu cortex-a72 build-aarch64/manylane selftest
}

# Wine takes milliseconds for a file, so the tests that open 40,000 or more are left out.
stage_windows_all() {
  for_windows manylane_tests
  PYTEST_ADDOPTS="-k 'not longer_than_one_group and not 40000'" run windows '*' tests/cli
  run windows '-FileProgress.NeverFallsBetween*:FileProgress.NeverFallsDuringTheLast*' manylane_tests
  # zig adds its own headers and macros to a command, and prints them.
  local flags folder
  mapfile -t flags < <(python -m ziglang c++ -target x86_64-windows-gnu -### -c src/os/path.cpp 2>&1 |
    grep -oP '"-(D|isystem)" "[^"]*"' | xargs -n 1)
  flags+=(--target=x86_64-windows-gnu -nostdlibinc -std=c++20 -I. -Iinclude -DNOMINMAX
    -DWIN32_LEAN_AND_MEAN -DNTDDI_VERSION=NTDDI_WIN10_RS5)
  for folder in src cli; do
    find "build-windows/$folder" -name '*_os_windows_cxx.cxx' | tidy -- "${flags[@]}" "-I$folder"
  done
  # The tests replace functions of the system, under parameter names of their own.
  git ls-files 'tests/*/windows/*.cpp' |
    tidy --checks=-readability-inconsistent-declaration-parameter-name -- "${flags[@]}" -Isrc \
      -isystem /usr/src/googletest/googletest/include
}

stage_clang() {
  local programs="test_kernels test_answers test_cipher"
  CC=clang CXX=clang++ build clang "libmanylane.so manylane_cli constant_time $programs"
  build-clang/manylane selftest
  run clang '-Huge*' "$programs" tests/binary tests/constant_time
}

stage_lto() {
  build lto "test_answers test_cipher" -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
  run lto '-Huge*' test_answers test_cipher
}

stage_asan_all() {
  with_asan "manylane_emulated_tests manylane_failure_tests"
  run asan '*_a_crowd*' manylane_failure_tests
  MANYLANE_EXPECT_EMULATED=cuda run asan '-Huge*:Reference.*:Cryptopp*:WordOrders.*' \
    manylane_emulated_tests tests/cli/test_{histories,out_of_memory}.py
}

# Every folder of C++ tests, but for three that start no threads.
stage_tsan() {
  local programs
  programs=$(git ls-files 'tests/*_test.cpp' ':!tests/kernels' ':!tests/reference' ':!tests/tools' |
    cut -d/ -f2 | sort -u | sed 's/.*/test_&_emulated/' | xargs)
  sanitized tsan -fsanitize=thread "$programs"
  export PYTEST_ADDOPTS="-k 'not $EVERY_FLIP'"
  MANYLANE_EXPECT_EMULATED=cuda run tsan '-Huge*:*Vectors*:*/portable*:*/sse2*:*/ssse3*' \
    "$programs" tests/cli/test_{sum,check,verify}.py
}

stage_tidy_rest() {
  tidy_units build-release tests bench tools
  tidy_others tests bench tools
}
