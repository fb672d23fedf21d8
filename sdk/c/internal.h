// What the SDK's files share. Plugins include only drover.h and abi.h.
//
// A file calls only those before it in this order:
// print, memory, text, value, cbor, ops, call, outside, strategy, module, receive.
#ifndef DROVER_INTERNAL_H
#define DROVER_INTERNAL_H

#include <stdarg.h>

#include "drover.h"

// An arena is memory that is freed all at once.
typedef struct dr__block *dr__arena;

// Where dr_alloc takes from.
extern dr__arena *dr__heap;
void dr__free(dr__arena *arena);

struct dr_value {
  dr_kind kind;
  size_t length, capacity;  // a dict has two items for each key
  const char *op;           // the name of the operation whose fields these are
  union {
    int64_t n;
    double real;
    const char *text;
    const dr_value **items;
  };
};

dr_value *dr__new(dr_kind kind);
void dr__append(dr_value *container, const dr_value *item);
// Adds an item to the list under a key, which it starts if there is none.
dr_value *dr__push_under(dr_value *dict, const char *key, const dr_value *item);

// A buffer grows in its arena.
typedef struct {
  dr__arena *arena;
  uint8_t *data;
  size_t length, capacity;
} dr__buffer;

void dr__put(dr__buffer *b, const void *data, size_t length);

// A sink takes text a piece at a time, so that a panic needs no memory.
typedef void dr__sink(void *to, const char *text, size_t length);

size_t dr__strlen(const char *text);
void dr__print(dr__sink *put, void *to, const char *format, va_list args);
const char *dr__vformat(const char *format, va_list args);

// Formats the calling function's variable arguments into a new variable.
#define DR__FORMATTED(text, format)             \
  va_list args;                                 \
  va_start(args, format);                       \
  const char *text = dr__vformat(format, args); \
  va_end(args)

typedef struct {
  uint64_t call, op;
  const dr_value *name;
} dr__envelope;

void dr__encode(dr__buffer *b, uint64_t call, uint64_t op, const dr_value *message);
// Reads an envelope up to its body, which dr__decode reads.
dr__envelope dr__open(const uint8_t **in);
const dr_value *dr__decode(const uint8_t **in);

typedef struct dr__plugin {
  struct dr__plugin *next;
  const dr_value *declaration;
  dr_handler *run;
  dr_event_handler *on_events;
  dr_mapper *apply;
  dr_listener *on_event;
} dr__plugin;

const dr_value *dr__manifest(void);
// Returns NULL if kind is not the name of a kind of plugin.
const dr__plugin *dr__find(const dr_value *kind, const dr_value *name);

typedef struct dr__call {
  struct dr__call *next;
  uint64_t id, last_op;
  dr__arena arena;
  const dr__plugin *plugin;
  const dr_value *start;
  dr_value *finish;
  struct dr__pending *pending, **last_pending;
  void *state;
  bool over;  // it has failed or stopped, and waits for nothing

  uint8_t *standings;  // of a strategy's hosts
  size_t running, left;
  bool hold_failed, hold_unreachable;
  dr_halt halted;

  bool watching;       // a callback has events still to come
  uint64_t listening;  // the operation that waits for them, or 0
} dr__call;

extern dr__call *dr__current;
void dr__post(uint64_t op, const dr_value *message);
void dr__command(const dr_value *message);
// Hands a reply to whatever in the current call waits for it.
void dr__answer(uint64_t op, const dr_value *reply);

// What a delivery needs and no call keeps.
extern dr__arena dr__scratch;
// Copies what the host holds ready into the scratch arena.
const uint8_t *dr__pending_bytes(size_t length);
// Sends what is still to be sent, and frees the scratch arena.
void dr__end_delivery(void);

void dr__begin_watch(void);
void dr__listen(void);
// Reads the reply to that, and hands its events to the callback.
void dr__heard(const uint8_t **in);

void dr__begin_rollout(void);
// Reads a report's body, and hands its events to the strategy.
void dr__report(const uint8_t **in);

#endif
