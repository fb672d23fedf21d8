own: inner
