//! The ABI's subset of CBOR. The host is trusted, so malformed input panics.

use crate::{Handle, Map, Value};

const UINT: u8 = 0;
const NEGATIVE: u8 = 1;
const BYTES: u8 = 2;
const TEXT: u8 = 3;
const ARRAY: u8 = 4;
const MAP: u8 = 5;
const TAG: u8 = 6;

const HANDLE: u8 = 0xc6;
const FALSE: u8 = 0xf4;
const TRUE: u8 = 0xf5;
const NULL: u8 = 0xf6;
const FLOAT: u8 = 0xfb;

/// Appends an envelope.
pub fn write_message(out: &mut Vec<u8>, call: u64, op: u64, name: &str, body: &Value) {
    write_head(out, ARRAY, 4);
    write_head(out, UINT, call);
    write_head(out, UINT, op);
    write_string(out, TEXT, name.as_bytes());
    write(out, body);
}

fn write_head(out: &mut Vec<u8>, major: u8, n: u64) {
    if n < 24 {
        out.push(major << 5 | n as u8);
    } else if let Ok(short) = u16::try_from(n) {
        out.push(major << 5 | 25);
        out.extend(short.to_be_bytes());
    } else {
        out.push(major << 5 | 27);
        out.extend(n.to_be_bytes());
    }
}

fn write_string(out: &mut Vec<u8>, major: u8, bytes: &[u8]) {
    write_head(out, major, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

fn write(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Null => out.push(NULL),
        Value::Bool(b) => out.push(if *b { TRUE } else { FALSE }),
        Value::Int(n @ 0..) => write_head(out, UINT, *n as u64),
        Value::Int(n) => write_head(out, NEGATIVE, !*n as u64),
        Value::Float(n) => {
            out.push(FLOAT);
            out.extend(n.to_be_bytes());
        }
        Value::Text(text) => write_string(out, TEXT, text.as_bytes()),
        Value::Bytes(bytes) => write_string(out, BYTES, bytes),
        Value::List(items) => {
            write_head(out, ARRAY, items.len() as u64);
            items.iter().for_each(|item| write(out, item));
        }
        Value::Map(Map(pairs)) => {
            write_head(out, MAP, pairs.len() as u64);
            for (key, item) in pairs {
                write(out, key);
                write(out, item);
            }
        }
        Value::Handle(Handle(n)) => {
            out.push(HANDLE);
            write_head(out, UINT, *n);
        }
    }
}

/// One envelope from the host.
pub struct Message<'a> {
    pub call: u64,
    pub op: u64,
    pub name: &'a [u8],
    pub body: Map,
}

/// Yields the messages in some bytes.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Iterator for Reader<'a> {
    type Item = Message<'a>;

    fn next(&mut self) -> Option<Message<'a>> {
        if self.0.is_empty() {
            return None;
        }
        self.head();
        let (call, op, length) = (self.head().1, self.head().1, self.head().1);
        let name = self.bytes(length);
        let fields = self.head().1;
        Some(Message { call, op, name, body: self.map(fields) })
    }
}

impl<'a> Reader<'a> {
    fn bytes(&mut self, n: u64) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(n as usize);
        taken
    }

    /// Returns an item's first byte and its number.
    fn head(&mut self) -> (u8, u64) {
        let first = self.bytes(1)[0];
        let n = match first & 31 {
            small @ ..24 => small.into(),
            size => self.bytes(1 << (size - 24)).iter().fold(0, |n, &b| n << 8 | u64::from(b)),
        };
        (first, n)
    }

    fn map(&mut self, pairs: u64) -> Map {
        Map((0..pairs as usize).map(|_| (self.value(), self.value())).collect())
    }

    fn value(&mut self) -> Value {
        let (first, n) = self.head();
        match first >> 5 {
            UINT => Value::Int(n as i64),
            NEGATIVE => Value::Int(!n as i64),
            BYTES | TEXT => self.bytes(n).to_vec().into(),
            ARRAY => Value::List((0..n as usize).map(|_| self.value()).collect()),
            MAP => Value::Map(self.map(n)),
            TAG => Value::Handle(Handle(self.head().1)),
            _ => match first {
                FALSE | TRUE => Value::Bool(first == TRUE),
                FLOAT => Value::Float(f64::from_bits(n)),
                _ => Value::Null,
            },
        }
    }
}
