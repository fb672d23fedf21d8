side: first
