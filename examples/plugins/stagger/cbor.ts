// As much of the ABI's encoding as a strategy needs.

const UINT = 0, BYTES = 2, TEXT = 3, ARRAY = 4, MAP = 5, TAG = 6;
const TRUE = 21;

/** Reads items in order. Call the method for the type that is due, or else `skip`. */
export class Reader {
  private at: i32 = 0;
  private major: i32 = 0;

  constructor(private bytes: Uint8Array) {}

  get more(): bool {
    return this.at < this.bytes.length;
  }

  /** Reads an item's head: a count of items or of pairs, or an integer from 0 up. */
  head(): u64 {
    const first = this.bytes[this.at++];
    this.major = first >> 5;
    if ((first & 31) < 24) return first & 31;
    let n: u64 = 0;
    for (let left = 1 << ((first & 31) - 24); left > 0; left--) n = (n << 8) | this.bytes[this.at++];
    return n;
  }

  bool(): bool {
    return this.head() == TRUE;
  }

  float(): f64 {
    return reinterpret<f64>(this.head());
  }

  text(): string {
    const length = i32(this.head());
    this.at += length;
    return String.UTF8.decode(this.bytes.slice(this.at - length, this.at).buffer);
  }

  skip(): void {
    const n = this.head(), major = this.major;
    if (major == BYTES || major == TEXT) this.at += i32(n);
    for (let items = major == ARRAY ? n : major == MAP ? 2 * n : u64(major == TAG); items > 0; items--) this.skip();
  }
}

/** Writes one message. Follow `map` and `list` with as many pairs or items as they announce. */
export class Writer {
  private bytes: u8[] = [];

  /** Begins an envelope, whose body has so many fields. */
  constructor(call: u64, op: u64, name: string, fields: i32) {
    this.list(4).int(call).int(op).text(name).map(fields);
  }

  int(n: u64): Writer {
    return this.head(UINT, n);
  }

  list(items: i32): Writer {
    return this.head(ARRAY, items);
  }

  map(pairs: i32): Writer {
    return this.head(MAP, pairs);
  }

  text(text: string): Writer {
    const encoded = Uint8Array.wrap(String.UTF8.encode(text));
    this.head(TEXT, encoded.length);
    for (let i = 0; i < encoded.length; i++) this.bytes.push(encoded[i]);
    return this;
  }

  submit(): void {
    submit(this.bytes.dataStart, this.bytes.length);
  }

  /** Always the longest form, which the host accepts. */
  private head(major: i32, n: u64): Writer {
    this.bytes.push(u8((major << 5) | 27));
    for (let shift = 56; shift >= 0; shift -= 8) this.bytes.push(u8(n >> shift));
    return this;
  }
}

/** Returns a Reader of the messages that are pending. */
export function pending(length: i32): Reader {
  const bytes = new Uint8Array(length);
  input(bytes.dataStart);
  return new Reader(bytes);
}

@external("drover_v1", "input")
declare function input(to: usize): void;

@external("drover_v1", "submit")
declare function submit(from: usize, length: i32): void;
