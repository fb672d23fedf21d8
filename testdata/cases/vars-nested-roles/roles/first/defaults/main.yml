shared_default: first
