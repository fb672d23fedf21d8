//! A filter that assigns a key to one of some nodes by rendezvous hashing: when a node is added or
//! removed, only the keys that it gains or loses move.

const std = @import("std");
const dr = @cImport(@cInclude("drover.h"));

const Value = ?*const dr.dr_value;

/// Brings the message of a failed safety check, or of @panic, to the user.
pub const panic = std.debug.FullPanic(struct {
    fn report(message: []const u8, _: ?usize) noreturn {
        dr.dr_panic("%s", dr.dr_text(dr.dr_new_bytes(message.ptr, message.len)));
    }
}.report);

export fn dr_setup() void {
    const filter = dr.dr_filter("shard", shard, "Picks the node that a key belongs to.");
    _ = dr.dr_required(dr.dr_elements(dr.dr_declare(filter, "nodes", "list", "The nodes' names."), "str"));
}

fn shard(key: Value) callconv(.c) Value {
    const nodes = dr.dr_arg("nodes");
    if (dr.dr_kind_of(key) != dr.DR_TEXT) return fail("the key is not text", "pass it through the string filter");
    if (dr.dr_length(nodes) == 0) return fail("there are no nodes", "give at least one");

    var best: Value = null;
    var highest: u64 = 0;
    for (0..dr.dr_length(nodes)) |i| {
        const node = dr.dr_at(nodes, i);
        const w = weight(bytes(node), bytes(key));
        if (i == 0 or w > highest) {
            best = node;
            highest = w;
        }
    }
    return best;
}

/// The first eight bytes of SHA-256 of the node, a zero byte and the key, so that other programs can agree.
fn weight(node: []const u8, key: []const u8) u64 {
    var hash = std.crypto.hash.sha2.Sha256.init(.{});
    hash.update(node);
    hash.update(&.{0});
    hash.update(key);
    return std.mem.readInt(u64, hash.finalResult()[0..8], .big);
}

fn bytes(text: Value) []const u8 {
    return dr.dr_text(text)[0..dr.dr_length(text)];
}

fn fail(cause: [*:0]const u8, remedy: [*:0]const u8) Value {
    dr.dr_fail(remedy, "%s", cause);
    return null;
}
