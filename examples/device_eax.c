/* The device's side of manylane's packets: EAX over PIPO-64/128 and PIPO-64/256.
 *
 * Copy this file into your firmware. It is C99 for any byte order, uses no heap and no table, and
 * no branch or address in it depends on a key or on data. It does not mask against power analysis.
 *
 * A key has 16 or 32 bytes. A nonce has any size, and must never repeat under one key, even after
 * a reset. A sealed packet is its ciphertext followed by a tag of 1 to 8 bytes, whose size both
 * sides fix beforehand. Each call returns 0, or -1 with `output` untouched. `output` may be
 * `input`, and must not overlap it in any other way. */
#include <stddef.h>
#include <stdint.h>

/* ---- What belongs in your header ---- */

typedef struct pipo_eax {
  const uint8_t* key;
  size_t key_size;
  const uint8_t* nonce;
  size_t nonce_size;
  const uint8_t* associated; /* authenticated, but neither encrypted nor sent */
  size_t associated_size;
  size_t tag_size;
} pipo_eax;

/* Writes size + tag_size bytes. */
int pipo_eax_seal(const pipo_eax* eax, const uint8_t* input, size_t size, uint8_t* output);

/* Writes size - tag_size bytes, and only if the tag is right. */
int pipo_eax_open(const pipo_eax* eax, const uint8_t* input, size_t size, uint8_t* output);

/* ---- The cipher. Byte i of a block is row i. ---- */

enum { BLOCK = 8 };

static uint8_t rotate(unsigned row, int bits) {
  return (uint8_t)((row & 0xff) << bits | (row & 0xff) >> (8 - bits));
}

/* The S-layer on all eight columns at once, and then the R-layer. */
static void mix(uint8_t x[BLOCK]) {
  const unsigned a = x[5] ^ (x[6] & x[7]), b = x[4] ^ (x[3] & a), c = x[7] ^ b;
  const unsigned d = x[6] ^ x[3], e = x[3] ^ (a | b), f = a ^ c, g = b ^ (d & f);
  const unsigned h = x[2] ^ (x[0] & x[1]), i = x[0] ^ (x[1] | h), j = x[1] ^ (h | i), k = ~h;
  const unsigned p = c ^ j, q = e ^ k, s = g ^ i;
  const unsigned u = d ^ (p & f), v = u ^ (q | s), t = p ^ u, z = q ^ f;
  x[0] = (uint8_t)p;
  x[1] = rotate(i ^ z, 7);
  x[2] = rotate(k ^ t, 4);
  x[3] = rotate(v, 3);
  x[4] = rotate(f ^ (v | s), 6);
  x[5] = rotate(s, 5);
  x[6] = rotate(q, 1);
  x[7] = rotate(j ^ s ^ (t & z), 2);
}

static void add(uint8_t* to, const uint8_t* from, size_t size) {
  for (size_t i = 0; i < size; ++i) to[i] ^= from[i];
}

static void encrypt_block(const pipo_eax* eax, uint8_t x[BLOCK]) {
  const size_t rounds = eax->key_size == 16 ? 13 : 17;
  for (size_t round = 0; round <= rounds; ++round) {
    if (round != 0) mix(x);
    add(x, eax->key + (round * BLOCK & (eax->key_size - 1)), BLOCK);
    x[0] ^= (uint8_t)round;
  }
}

/* ---- The mode. Counters and doubling read a block as a big-endian number. ---- */

/* All that is derived from the key, in one place so that it can be wiped. */
typedef struct scratch {
  uint8_t subkeys[2][BLOCK]; /* CMAC's, for a whole last block and for a padded one */
  uint8_t counter[BLOCK];
  uint8_t tag[BLOCK];
  uint8_t block[BLOCK];
} scratch;

static void wipe(void* data, size_t size) {
  for (volatile uint8_t* byte = data; size != 0; --size) *byte++ = 0;
}

static void double_block(uint8_t to[BLOCK], const uint8_t from[BLOCK]) {
  for (int i = 0; i < BLOCK - 1; ++i) to[i] = (uint8_t)(from[i] << 1 | from[i + 1] >> 7);
  to[BLOCK - 1] = (uint8_t)(from[BLOCK - 1] << 1 ^ (-(from[0] >> 7) & 0x1b));
}

/* XORs into the tag the CMAC of the data, after a block that holds the number `part`. */
static void add_mac(const pipo_eax* eax, scratch* s, uint8_t part, const uint8_t* data,
                    size_t size) {
  size_t last = BLOCK;
  wipe(s->block, BLOCK);
  s->block[BLOCK - 1] = part;
  for (size_t done = 0; done < size; done += last) {
    encrypt_block(eax, s->block);
    if (size - done < BLOCK) last = size - done;
    add(s->block, data + done, last);
  }
  if (last < BLOCK) s->block[last] ^= 0x80;
  add(s->block, s->subkeys[last < BLOCK], BLOCK);
  encrypt_block(eax, s->block);
  add(s->tag, s->block, BLOCK);
}

static void begin(const pipo_eax* eax, scratch* s) {
  wipe(s, sizeof *s);
  encrypt_block(eax, s->block);
  double_block(s->subkeys[0], s->block);
  double_block(s->subkeys[1], s->subkeys[0]);
  add_mac(eax, s, 0, eax->nonce, eax->nonce_size);
  add(s->counter, s->tag, BLOCK);
  add_mac(eax, s, 1, eax->associated, eax->associated_size);
}

static void apply_keystream(const pipo_eax* eax, scratch* s, const uint8_t* input, size_t size,
                            uint8_t* output) {
  for (size_t done = 0; done < size; ++done) {
    if (done % BLOCK == 0) {
      unsigned carry = 1;
      for (int i = BLOCK - 1; i >= 0; --i, carry >>= 8) {
        s->block[i] = s->counter[i];
        carry += s->counter[i];
        s->counter[i] = (uint8_t)carry;
      }
      encrypt_block(eax, s->block);
    }
    output[done] = input[done] ^ s->block[done % BLOCK];
  }
}

static int has_valid_sizes(const pipo_eax* eax) {
  return (eax->key_size == 16 || eax->key_size == 32) && eax->tag_size >= 1 &&
         eax->tag_size <= BLOCK;
}

int pipo_eax_seal(const pipo_eax* eax, const uint8_t* input, size_t size, uint8_t* output) {
  scratch s;
  if (!has_valid_sizes(eax)) return -1;
  begin(eax, &s);
  apply_keystream(eax, &s, input, size, output);
  add_mac(eax, &s, 2, output, size);
  for (size_t i = 0; i < eax->tag_size; ++i) output[size + i] = s.tag[i];
  wipe(&s, sizeof s);
  return 0;
}

int pipo_eax_open(const pipo_eax* eax, const uint8_t* input, size_t size, uint8_t* output) {
  scratch s;
  /* Being volatile, it keeps the compiler from stopping at the first byte that differs. */
  volatile uint8_t difference = 0;
  if (!has_valid_sizes(eax) || size < eax->tag_size) return -1;
  size -= eax->tag_size;
  begin(eax, &s);
  add_mac(eax, &s, 2, input, size);
  for (size_t i = 0; i < eax->tag_size; ++i) difference |= s.tag[i] ^ input[size + i];
  const int is_genuine = difference == 0;
  if (is_genuine) apply_keystream(eax, &s, input, size, output);
  wipe(&s, sizeof s);
  return is_genuine ? 0 : -1;
}
