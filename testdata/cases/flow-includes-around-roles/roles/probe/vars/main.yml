account: inner
count: true # which is a whole number
