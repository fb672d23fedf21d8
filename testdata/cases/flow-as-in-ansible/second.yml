side: second
