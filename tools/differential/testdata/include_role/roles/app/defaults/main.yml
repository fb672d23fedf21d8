d: main
