outers: outer
