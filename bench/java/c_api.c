/* The peer of Rounds.java: c_api ALGORITHM FILE FORM COUNT. It speaks the same protocol. */
#include <manylane/manylane.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static unsigned char data[1 << 22], digests[1 << 22];

static void require(int ok) {
  if (ok) return;
  fprintf(stderr, "c_api: %s\n", manylane_last_error());
  exit(1);
}

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argument_count, char** arguments) {
  require(argument_count == 5);
  FILE* file = fopen(arguments[2], "rb");
  const size_t count = strtoul(arguments[4], NULL, 10);
  require(file != NULL && count != 0);
  const size_t size = fread(data, 1, sizeof data, file) / count;
  fclose(file);
  const int in_batch = strcmp(arguments[3], "batch") == 0;

  manylane_algorithm* algorithm = NULL;
  manylane_options* one_thread = NULL;
  require(manylane_algorithm_new(arguments[1], NULL, &algorithm) == MANYLANE_OK &&
          manylane_options_new(&one_thread) == MANYLANE_OK &&
          manylane_options_set_threads(one_thread, 1) == MANYLANE_OK);
  const size_t digest_size = manylane_algorithm_digest_size(algorithm);
  const manylane_batch batch = manylane_batch_strided(data, size, size, count);
  require(count * digest_size <= sizeof digests);

  while (getchar() != EOF) {
    const long long start = now();
    if (in_batch) {
      require(manylane_hash_batch(algorithm, &batch, digests, count * digest_size, one_thread) ==
              MANYLANE_OK);
    }
    for (size_t i = 0; !in_batch && i < count; ++i) {
      require(manylane_hash(algorithm, data + i * size, size, digests + i * digest_size,
                            digest_size, NULL) == MANYLANE_OK);
    }
    printf("%lld ", now() - start);
    for (size_t i = 0; i < digest_size; ++i) printf("%02x", digests[(count - 1) * digest_size + i]);
    puts("");
    fflush(stdout);
  }
  manylane_options_free(one_thread);
  manylane_algorithm_free(algorithm);
  return 0;
}
