# In a play: strategy = "@NAME@", and strategy_options = { size = 2 }

def main(rollout, size=1):
    """Runs the whole play on a few hosts at a time, and stops at the first failure."""
    if size < 1:
        fail("size must be 1 or more")
    for first in range(0, len(rollout.hosts), size):
        wave = rollout.hosts[first:first + size]
        rollout.status("a wave of %d" % len(wave))
        failed = rollout.play(wave)
        if failed:
            return rollout.stop(failed[0].name + " failed")

strategy(main, name="@NAME@")
