own: second
file: right
