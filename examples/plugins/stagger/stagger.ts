// A strategy in AssemblyScript, written from sdk/ABI.md. It starts the hosts one by one, some seconds
// apart, so that they do not all restart or reach a mirror at once. Each then runs the whole play.
//
//   asc stagger.ts -O --use abort= --exportStart _initialize -o stagger.wasm
import { Reader, Writer, pending } from "./cbor";

const LONGEST = 86400.0; // seconds

/** One call, for one batch of hosts. */
class Rollout {
  private done: bool[];
  private left: i32;
  private next: i32 = 0; // the first host that has not been started
  private sleeping: bool = false;

  constructor(private call: u64, hosts: i32, private millis: u64) {
    this.done = new Array<bool>(hosts);
    this.left = hosts;
  }

  report(body: Reader): void {
    for (let fields = body.head(); fields > 0; fields--) {
      if (body.text() != "events") body.skip();
      else for (let events = body.head(); events > 0; events--) this.note(body);
    }
  }

  wake(): void {
    this.sleeping = false;
  }

  /** Starts the next host if its time has come, and says whether the call goes on. */
  proceed(): bool {
    if (this.left == 0) {
      new Writer(this.call, 0, "finish", 0).submit();
      return false;
    }
    while (!this.sleeping && this.waiting()) {
      new Writer(this.call, 0, "advance", 2).text("hosts").list(1).int(this.next++).text("until").text("end").submit();
      if (this.millis > 0 && this.waiting()) {
        new Writer(this.call, this.next, "sleep", 1).text("for").int(this.millis).submit();
        this.sleeping = true;
      }
    }
    return true;
  }

  /** Says whether a host is still to start. One may leave the play before its turn. */
  private waiting(): bool {
    while (this.next < this.done.length && this.done[this.next]) this.next++;
    return this.next < this.done.length;
  }

  private note(event: Reader): void {
    let host = 0, done = false; // the host leaves out a field that is zero
    for (let fields = event.head(); fields > 0; fields--) {
      const name = event.text();
      if (name == "host") host = i32(event.head());
      else if (name == "done") done = event.bool();
      else event.skip();
    }
    if (done && !this.done[host]) {
      this.done[host] = true;
      this.left--;
    }
  }
}

const rollouts = new Map<u64, Rollout>();

function describe(call: u64): void {
  const finish = new Writer(call, 0, "finish", 1).text("manifest").map(1).text("plugins").list(1).map(4);
  finish.text("kind").text("strategy").text("name").text("stagger");
  finish.text("doc").text("Starts the hosts one by one, some seconds apart.");
  finish.text("args").list(1).map(4).text("name").text("seconds").text("type").text("float").text("default").int(1);
  finish.text("doc").text("From one host's start to the next one's.").submit();
}

function begin(call: u64, body: Reader): void {
  let hosts = 0, seconds = 0.0;
  for (let fields = body.head(); fields > 0; fields--) {
    const name = body.text();
    if (name == "hosts") {
      hosts = i32(body.head());
      for (let i = 0; i < hosts; i++) body.skip();
    } else if (name == "args") {
      for (let args = body.head(); args > 0; args--) {
        if (body.text() == "seconds") seconds = body.float();
        else body.skip();
      }
    } else {
      body.skip();
    }
  }
  if (seconds >= 0 && seconds <= LONGEST) {
    rollouts.set(call, new Rollout(call, hosts, u64(Math.ceil(seconds * 1000))));
  } else {
    new Writer(call, 0, "finish", 1).text("error").map(1).text("message").text("seconds must be from 0 to 86400").submit();
  }
}

export function drover_receive(length: i32): void {
  const messages = pending(length);
  let call: u64 = 0, moved = false;
  while (messages.more) {
    messages.head();
    call = messages.head();
    messages.skip(); // the operation's number: there is only ever one sleep
    const name = messages.text();
    if (name == "strategy") {
      begin(call, messages);
    } else if (name == "report") {
      rollouts.get(call).report(messages);
    } else {
      messages.skip();
      if (name == "describe") describe(call);
      else if (name == "done") rollouts.get(call).wake();
      else if (name == "cancel") rollouts.delete(call);
    }
    moved = moved || name == "report" || name == "done";
  }
  if (moved && !rollouts.get(call).proceed()) rollouts.delete(call);
}
