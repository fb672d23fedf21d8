shared_default: last
