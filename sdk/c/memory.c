// Arenas of blocks whose sizes are powers of two. Freed blocks wait in a list for each size.
#include "internal.h"

enum { PAGE = 65536, SMALLEST = 5, LARGEST = 30 };

struct dr__block {
  _Alignas(16) struct dr__block *next;
  int order;
};

dr__arena *dr__heap;

static struct dr__block *unused[LARGEST + 1];

// Takes whole pages from the host, so that another language's allocator can too.
static void *fresh(size_t size) {
  static uintptr_t next, end;
  if (size > end - next) {
    size_t pages = (size + PAGE - 1) / PAGE, first = __builtin_wasm_memory_grow(0, pages);
    if (first == SIZE_MAX) dr_panic("out of memory");
    if (size >= PAGE) return (void *)(first * PAGE);
    next = first * PAGE, end = next + PAGE;
  }
  next += size;
  return (void *)(next - size);
}

void *dr_alloc(size_t count, size_t size) {
  uint64_t bytes = (uint64_t)count * size;
  int order = SMALLEST;
  while ((1ull << order) < bytes + sizeof(struct dr__block)) {
    if (++order > LARGEST) dr_panic("out of memory");
  }
  struct dr__block *block = unused[order];
  if (block) {
    unused[order] = block->next;
  } else {
    block = fresh((size_t)1 << order);
  }
  *block = (struct dr__block){*dr__heap, order};
  *dr__heap = block;
  return __builtin_memset(block + 1, 0, bytes);
}

void dr__free(dr__arena *arena) {
  for (struct dr__block *block = *arena, *next; block; block = next) {
    next = block->next;
    block->next = unused[block->order];
    unused[block->order] = block;
  }
  *arena = NULL;
}

void dr__put(dr__buffer *b, const void *data, size_t length) {
  if (length > b->capacity - b->length) {
    dr__arena *heap = dr__heap;
    dr__heap = b->arena;
    b->capacity = 2 * b->capacity + length + 96;
    uint8_t *larger = dr_alloc(b->capacity, 1);
    if (b->length) __builtin_memcpy(larger, b->data, b->length);
    b->data = larger;
    dr__heap = heap;
  }
  if (length) __builtin_memcpy(b->data + b->length, data, length);
  b->length += length;
}
