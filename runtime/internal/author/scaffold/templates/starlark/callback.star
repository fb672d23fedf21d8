# In drover.toml: callbacks_enabled = ["@NAME@"]

def main(run):
    """Says how many tasks a run has done."""
    done = [event for event in run.events if event.name == "task_done"]
    run.log("notice", "tasks done: %d" % len(done))

callback(main, name="@NAME@", events=["task_done"])
