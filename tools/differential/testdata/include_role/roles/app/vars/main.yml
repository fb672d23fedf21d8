v: main
